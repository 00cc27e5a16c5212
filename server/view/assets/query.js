// The sort, the filters and the open nodes: what the engine needs in order to know which rows there are.

export const ALL_DEPTHS = 2 ** 31 - 1;

export class Query {
  sorts = [];
  filters = Object.create(null);
  search = "";
  zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  openDepth = 1;
  toggled = [];

  get isFiltered() {
    return this.search !== "" || Object.keys(this.filters).length > 0;
  }

  /** Goes from ascending to descending to unsorted. The other columns' sorts stay if `alongside`. */
  cycleSort(name, alongside) {
    const now = this.sorts.find((key) => key.column === name);
    const next = now?.descending ? [] : [{ column: name, descending: Boolean(now) }];
    if (!alongside) this.sorts = next;
    else this.sorts = now ? this.sorts.flatMap((key) => (key === now ? next : key)) : [...this.sorts, ...next];
  }

  /** Takes the change of a filter or of the search. A hierarchy opens to show its matches. */
  refilter(change) {
    const was = this.isFiltered;
    change();
    if (this.isFiltered !== was) this.openTo(was ? 1 : ALL_DEPTHS);
  }

  openTo(depth) {
    this.openDepth = depth;
    this.toggled = [];
  }

  isOpen(key, depth) {
    return depth <= this.openDepth !== this.toggled.includes(key);
  }

  toggle(key) {
    this.toggled = this.toggled.includes(key) ? this.toggled.filter((other) => other !== key) : [...this.toggled, key];
  }

  /** Forgets the columns that a new table lacks. */
  keepOnly(columns) {
    this.sorts = this.sorts.filter((key) => columns.some(({ name, sortable }) => name === key.column && sortable));
    for (const filtered of Object.keys(this.filters)) if (!columns.some(({ name }) => name === filtered)) delete this.filters[filtered];
  }
}
