// A grid of any number of tiles, of which only those near the window exist.
import { make } from "./dom.js";

/** @typedef {import("./tile.js").Tile} Tile */

const gap = 6;
// Browsers cap an element's height. Beyond this, scrolling moves the rows faster than itself.
const tallest = 8_000_000;

export class Grid {
  /** @type {Map<number, Tile>} */
  tiles = new Map();
  total = 0;
  // current is the place of the one tile that Tab reaches. It stays even when it is scrolled away.
  current = 0;
  columns = 1;
  pitch = 1;
  canvas = make("div", { className: "canvas" });

  /**
   * @param {HTMLElement} scroller
   * @param {() => Tile} newTile
   * @param {() => void} onMoved It is called when tiles have come or gone.
   */
  constructor(scroller, newTile, onMoved) {
    this.scroller = scroller;
    this.newTile = newTile;
    this.onMoved = onMoved;
    scroller.append(this.canvas);
    scroller.onscroll = () => this.render();
    scroller.addEventListener("focusin", ({ target }) => {
      for (const [place, tile] of this.tiles) {
        if (target instanceof Node && tile.element.contains(target)) this.current = place;
      }
      this.render();
    });
    new ResizeObserver(() => this.layOut(this.total, this.firstRow() * this.columns)).observe(scroller);
  }

  get height() {
    return Math.ceil(this.total / this.columns) * this.pitch;
  }

  // speed is how far the rows move for a pixel of scrolling.
  get speed() {
    const room = this.scroller.clientHeight;
    return this.height > tallest ? (this.height - room) / (tallest - room) : 1;
  }

  firstRow() {
    return (this.scroller.scrollTop * this.speed) / this.pitch;
  }

  /**
   * layOut sets the number of tiles, and scrolls to a place, which may have a fraction.
   * @param {number} total
   * @param {number} place
   */
  layOut(total, place) {
    const width = this.canvas.clientWidth;
    this.total = total;
    if (width === 0) return;
    const leastSide = Math.min(190, width / 3 - gap);
    this.columns = Math.floor((width + gap) / (leastSide + gap));
    this.pitch = (width + gap) / this.columns;
    this.current = Math.max(0, Math.min(this.current, total - 1));
    this.canvas.style.height = `${Math.min(this.height, tallest)}px`;
    this.scroller.scrollTop = ((place / this.columns) * this.pitch) / this.speed;
    this.render();
  }

  /**
   * inSight returns the places that the window shows, and those of so many more rows on each side.
   * @param {number} margin
   */
  inSight(margin = 0) {
    const rows = this.scroller.clientHeight / this.pitch;
    const from = Math.max(0, Math.floor(this.firstRow()) - margin) * this.columns;
    const to = Math.min(this.total, (Math.ceil(this.firstRow() + rows) + margin) * this.columns);
    return Array.from({ length: Math.max(0, to - from) }, (_, i) => from + i);
  }

  render() {
    if (this.canvas.clientWidth === 0) return;
    const wanted = new Set([...this.inSight(), ...this.inSight(1)]);
    if (this.total > 0) wanted.add(this.current);
    for (const [place, tile] of this.tiles) {
      if (wanted.has(place)) continue;
      this.tiles.delete(place);
      tile.remove();
    }
    const shift = this.scroller.scrollTop * (this.speed - 1);
    for (const place of wanted) {
      const tile = this.tiles.get(place) ?? this.add(place);
      const top = Math.floor(place / this.columns) * this.pitch - shift;
      tile.element.style.translate = `${(place % this.columns) * this.pitch}px ${top}px`;
      tile.element.style.width = `${this.pitch - gap}px`;
      tile.opener.tabIndex = place === this.current ? 0 : -1;
    }
    this.onMoved();
  }

  /** @param {number} place */
  add(place) {
    const tile = this.newTile();
    tile.tick.tabIndex = -1;
    tile.element.dataset.place = String(place);
    this.tiles.set(place, tile);
    this.canvas.append(tile.element);
    return tile;
  }

  /**
   * rearrange gives tiles new places, and removes those that have none. The focus stays with its photo, or is lost.
   * @param {Map<Tile, number>} places
   */
  rearrange(places) {
    const current = this.tiles.get(this.current);
    const earlier = [...this.tiles.values()];
    this.tiles.clear();
    for (const tile of earlier) {
      const place = places.get(tile) ?? -1;
      if (place < 0) {
        tile.remove();
        continue;
      }
      tile.element.dataset.place = String(place);
      this.tiles.set(place, tile);
      if (tile === current) this.current = place;
    }
  }

  // inFocus returns the tile that a key is meant for. One that has been scrolled away is not.
  inFocus() {
    return this.hasFocus() && this.inSight().includes(this.current) ? this.tiles.get(this.current) : undefined;
  }

  hasFocus() {
    return this.scroller.contains(document.activeElement) && this.scroller !== document.activeElement;
  }

  /**
   * reveal makes a place the current one, and scrolls no further than is needed to show it.
   * @param {number} place
   */
  reveal(place) {
    this.current = Math.max(0, Math.min(place, this.total - 1));
    const row = Math.floor(this.current / this.columns);
    const rows = this.scroller.clientHeight / this.pitch;
    const firstRow = Math.min(row, Math.max(this.firstRow(), row + 1 - rows));
    this.scroller.scrollTop = (firstRow * this.pitch) / this.speed;
    this.render();
  }

  focus() {
    this.tiles.get(this.current)?.opener.focus({ preventScroll: true });
  }

  /**
   * move tells whether the key is one that moves the focus. The first such key only brings that into the grid.
   * @param {string} key
   */
  move(key) {
    const page = this.columns * Math.max(1, Math.floor(this.scroller.clientHeight / this.pitch));
    /** @type {Record<string, number>} */
    const steps = {
      arrowleft: -1,
      arrowright: 1,
      arrowup: -this.columns,
      arrowdown: this.columns,
      pageup: -page,
      pagedown: page,
      home: -this.total,
      end: this.total,
    };
    if (!(key in steps)) return false;
    const isInSight = this.inSight(1).includes(this.current);
    const from = isInSight ? this.current : Math.ceil(this.firstRow()) * this.columns;
    this.reveal((isInSight && this.hasFocus()) || !key.startsWith("arrow") ? from + steps[key] : from);
    this.focus();
    return true;
  }
}
