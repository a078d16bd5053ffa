import { Timeline } from '../support';

/** Puts its plan into words only when it is drawn, since most cases pass. `title` follows them. */
export class PlanTimeline extends Timeline {
  constructor(
    private readonly describePlan: () => string,
    clock?: () => number,
  ) {
    super('', clock);
  }

  override depict(): ReturnType<Timeline['depict']> {
    return { ...super.depict(), title: this.describePlan() + this.title };
  }
}
