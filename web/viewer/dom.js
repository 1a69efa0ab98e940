// Names come from users' files, so they only ever enter the page as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function shape(tag, className = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.setAttribute("class", className);
  return made;
}

export const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);

export function pressOnly(group, value) {
  for (const button of group.children) press(button, button.value === value);
}

export function onChoice(group, choose) {
  for (const button of group.children) button.onclick = () => choose(button.value);
}

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** `action` is a button's label and what it does. */
export function notify(text, { kind = "", action } = {}) {
  const notice = element("li", { className: kind }, element("span", {}, text));
  if (action) notice.append(element("button", { onclick: action.run }, action.label));
  const onclick = () => notice.remove();
  notice.append(element("button", { className: "dismiss", ariaLabel: "Dismiss", onclick }, "×"));
  $("notices").append(notice);
}
