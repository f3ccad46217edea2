type Attributes = Readonly<Record<string, string | number>>;
type Child = Node | string | undefined;

/** Strings become text nodes. The renderer makes elements in no other way, so no text is ever parsed as markup. */
function fill<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

export function html(tag: string, attributes: Attributes, children: readonly Child[] = []): HTMLElement {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes, children: readonly Child[] = []): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
