// A picture of the hive, as it is shown.

import { byId } from "./shared.js";

const PICTURE_PIXELS = 1600;
const STYLED = ["display", "opacity", "rotate", "scale", "fill", "stroke", "stroke-width", "font-family"];

/** Downloads the view as a PNG file. */
export async function savePicture(svg) {
  // An image has none of the page's styles, so each element takes along those that it has now.
  const copy = svg.cloneNode(true);
  const copies = [copy, ...copy.querySelectorAll("*")];
  [svg, ...svg.querySelectorAll("*")].forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const name of STYLED) copies[index].style.setProperty(name, style.getPropertyValue(name));
  });
  for (const layer of copy.querySelectorAll("#targets, #choices")) layer.remove();
  copy.prepend(...byId("definitions").cloneNode(true).children);
  const shown = svg.getBoundingClientRect();
  const scale = PICTURE_PIXELS / Math.max(shown.width, shown.height);
  const size = { width: Math.round(shown.width * scale), height: Math.round(shown.height * scale) };
  for (const name in size) copy.setAttribute(name, size[name]);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, size.width, size.height);
  context.drawImage(image, 0, 0);
  const link = { href: canvas.toDataURL(), download: "hive-position.png" };
  Object.assign(document.createElement("a"), link).click();
}
