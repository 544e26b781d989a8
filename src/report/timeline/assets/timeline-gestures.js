// Turns a mouse, a wheel and fingers into moves of a timeline's view.
/* exported listenToGestures */

// How far from a launch a pointer may be, in pixels.
const MOUSE_REACH = 3;
const FINGER_REACH = 14;

/**
 * @param {HTMLElement} canvas
 * @param {(factor: number, around: number, shift: number) => void} move in shares of the width
 * @param {(x: number, y: number, reach: number) => void} point
 */
function listenToGestures(canvas, move, point) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let travelled = 0;
  /** @param {number} x */
  const share = (x) => (x - canvas.getBoundingClientRect().left) / canvas.clientWidth;
  const grip = () => {
    const [a, b = a] = pressed.values();
    return { middle: share((a.x + b.x) / 2), width: Math.max(10, Math.hypot(a.x - b.x, a.y - b.y)) };
  };
  canvas.addEventListener("pointerdown", (event) => {
    travelled = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, { x: event.clientX, y: event.clientY });
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) {
      point(event.offsetX, event.offsetY, MOUSE_REACH);
      return;
    }
    const before = grip();
    travelled += Math.abs(event.clientX - last.x);
    pressed.set(event.pointerId, { x: event.clientX, y: event.clientY });
    const after = grip();
    move(before.width / after.width, before.middle, before.middle - after.middle);
  });
  canvas.addEventListener("pointerup", (event) => {
    pressed.delete(event.pointerId);
    if (travelled < FINGER_REACH)
      point(event.offsetX, event.offsetY, event.pointerType === "mouse" ? MOUSE_REACH : FINGER_REACH);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("dblclick", (event) => move(0.25, share(event.clientX), 0));
  canvas.addEventListener("wheel", (event) => {
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const factor = zooms ? Math.exp(Math.max(-50, Math.min(50, event.deltaY)) / 100) : 1;
    move(factor, share(event.clientX), event.deltaX / canvas.clientWidth);
  }, { passive: false });
}
