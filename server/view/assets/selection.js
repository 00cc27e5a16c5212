// A rectangle of cells, by position, from the cursor to the corner that Shift or a drag moves.

export class Selection {
  cursor = null;
  corner = null;

  select(cursor, corner = cursor) {
    Object.assign(this, { cursor, corner });
  }

  clear() {
    this.select(null);
  }

  /** Returns the first and last row and column, or null. */
  get bounds() {
    if (!this.cursor) return null;
    const [a, b] = [this.cursor, this.corner];
    return { top: Math.min(a.row, b.row), bottom: Math.max(a.row, b.row), left: Math.min(a.column, b.column), right: Math.max(a.column, b.column) };
  }

  hasRow(row) {
    return this.cursor !== null && isBetween(row, this.cursor.row, this.corner.row);
  }

  has(row, column) {
    return this.hasRow(row) && isBetween(column, this.cursor.column, this.corner.column);
  }

  isCursor(row, column) {
    return this.cursor?.row === row && this.cursor.column === column;
  }
}

const isBetween = (x, a, b) => (x - a) * (x - b) <= 0;
