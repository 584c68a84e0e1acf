// Building the page. Strings only ever become text, never markup.

type Child = Node | string | false | null | undefined;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

export function menu(
  label: string,
  options: readonly (readonly [string, string])[],
  onChange: (value: string) => void,
) {
  const select = make("select", { name: label }, ...options.map(([value, text]) => make("option", { value }, text)));
  select.onchange = () => onChange(select.value);
  return { select, element: make("label", {}, label, select) };
}

export const panel = (name: string, title: string, ...children: Child[]) =>
  make("section", { className: `panel ${name}` }, make("h2", {}, title), ...children);

export const COLOURS = {
  ink: "#22262b",
  faint: "#c9ccd1",
  food: "#009e73",
  predator: "#d55e00",
  shelter: "#8a6a45",
  belief: "#b0309a",
  sight: "#f5c211",
  accent: "#0072b2",
};

/** Gives a pen for a canvas of that size, in CSS pixels, that is sharp on any screen. */
export function penFor(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const scale = Math.max(2, devicePixelRatio);
  [canvas.width, canvas.height] = [width * scale, height * scale];
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(scale, scale);
  return pen;
}
