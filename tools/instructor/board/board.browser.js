import { byId, data, drawListings } from '../../harness/views/page.browser.js';

const retryMs = 1000;
const drawn = {};
let latest = {};
let isPressing = false;

function draw() {
  // A link that is replaced between press and release is never clicked.
  if (isPressing) return;
  const focused = document.activeElement.href;
  for (const [id, markUp] of Object.entries(latest)) {
    // The server has escaped every name.
    if (drawn[id] !== markUp) byId(id).innerHTML = drawn[id] = markUp;
  }
  [...document.links].find(({ href }) => href === focused)?.focus({ preventScroll: true });
}

function listen() {
  const events = new window.EventSource(data.events);
  events.onmessage = (event) => {
    byId('offline').hidden = true;
    latest = JSON.parse(event.data);
    draw();
  };
  // A browser would try again by itself, but not after an error from a tunnel.
  events.onerror = () => {
    byId('offline').hidden = false;
    events.close();
    window.setTimeout(listen, retryMs);
  };
}

document.addEventListener('pointerdown', ({ button }) => (isPressing = button === 0));
for (const type of ['pointerup', 'pointercancel', 'contextmenu']) {
  document.addEventListener(type, () => {
    isPressing = false;
    window.setTimeout(draw);
  });
}

drawListings(document);
if (data.events) listen();
