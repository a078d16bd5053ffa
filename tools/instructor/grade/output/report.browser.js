// Shows the view of the report that the address names, so that the browser's Back button works.
import { byId, data, drawListings, onKey, reveal } from '../../../harness/views/page.browser.js';

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const tabs = all('[data-tab]').map(({ dataset }) => dataset.tab);
const listOf = (name) => document.querySelector(`[data-tab="${name}"]`);

/** The list that is open, or that lies under a student's view or an example. */
let tab = tabs[0];
/** Where the reader was in that list. */
let left;

/** `markup` was written and escaped by the report. Parts that many views share are kept once. */
function fill(target, markup) {
  target.innerHTML = markup;
  for (const slot of all('[data-shared]', target)) fill(slot, data.shared[slot.dataset.shared]);
}

function showList(name) {
  const back = tab === name && left;
  tab = name;
  left = undefined;
  byId('view').replaceChildren();
  byId('lists').hidden = false;
  for (const each of tabs) listOf(each).hidden = each !== name;
  for (const link of all('.tabs a')) link.ariaCurrent = link.hash === `#${name}` ? 'page' : null;
  for (const part of all('.of-students')) part.hidden = name === 'most-failed';
  if (back) back.focused.focus({ preventScroll: true });
  window.scrollTo(0, back ? back.top : 0);
}

function showView(name, part) {
  left ??= { focused: document.activeElement, top: window.scrollY };
  const view = byId('view');
  byId('lists').hidden = true;
  fill(view, data.views[name]);
  drawListings(view);
  for (const link of all('.back', view)) link.href = `#${tab}`;
  const kata = byId(part);
  if (kata) kata.open = true;
  (kata ?? view).querySelector('h1, summary').focus({ preventScroll: true });
  if (kata) kata.scrollIntoView();
  else window.scrollTo(0, 0);
  const blamed = view.querySelector('.example .blamed');
  if (blamed) reveal(blamed, blamed.closest('.code'));
}

function route() {
  const [name, part] = window.location.hash.slice(1).split('/');
  if (Object.hasOwn(data.views, name)) showView(name, part);
  else showList(tabs.includes(name) ? name : tabs[0]);
}

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const table = heading.closest('table');
  const direction = heading.ariaSort === 'ascending' ? -1 : 1;
  for (const other of all('[aria-sort]', table)) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? 'ascending' : 'descending';
  // The first column holds names, and all the others numbers.
  const compare = heading.cellIndex === 0 ? collator.compare : (a, b) => a - b;
  const keyOf = (row) => row.cells[heading.cellIndex].dataset.sort;
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => direction * compare(keyOf(a), keyOf(b))));
}

const plain = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

function find() {
  const words = plain(byId('find').value)
    .split(/[\s,]+/)
    .filter(Boolean);
  for (const row of all('[data-name]')) {
    row.hidden = !words.every((word) => plain(row.dataset.name).includes(word));
  }
  for (const group of all('details', listOf('review'))) {
    group.hidden = !group.querySelector('[data-name]:not([hidden])');
    if (words.length > 0) group.open = true;
  }
  const rows = all('.map [data-name]');
  const found = rows.filter(({ hidden }) => !hidden).length;
  byId('found').textContent = words.length > 0 ? `${found} of ${rows.length}` : '';
}

function actionFor({ key, target }) {
  if (target === byId('find')) {
    const link = key === 'Enter' && listOf(tab).querySelector('[data-name]:not([hidden]) a');
    return link && (() => link.click());
  }
  if (key === '/' && byId('find').checkVisibility()) return () => byId('find').select();
  const link = all('#view [data-key]').find(({ dataset }) => dataset.key === key);
  return link && (() => link.click());
}

for (const button of all('thead button')) {
  button.addEventListener('click', () => sortBy(button.parentElement));
}
byId('find').addEventListener('input', find);
onKey(actionFor);
// Paper has nothing to click, so what is folded away is opened for it.
window.addEventListener('beforeprint', () => {
  const folded = all('details:not([open])');
  const setOpen = (open) => folded.forEach((each) => (each.open = open));
  setOpen(true);
  window.addEventListener('afterprint', () => setOpen(false), { once: true });
});
window.history.scrollRestoration = 'manual';
window.addEventListener('hashchange', route);
route();
