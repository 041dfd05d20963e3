// What a test does to the page of a trace, and reads from it. page.sh adds this to the page.

/** @param {...unknown} values */
function say(...values) {
  document.getElementById("said").append(`@@${values.join(" | ").replaceAll("\n", "\\n")}\n`);
}

/** @param {string} key @param {number} count */
function press(key, count = 1) {
  for (let i = 0; i < count; i++) document.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

/** @param {number} step */
function drag(step) {
  const input = document.querySelector("input");
  input.value = String(step);
  input.dispatchEvent(new Event("input"));
}

/** @param {string} selector @returns {string} */
const text = (selector) => [...document.querySelectorAll(selector)].map((found) => found.textContent).join();

/** @returns {string} */
const position = () => text("#position");

/** @returns {string} */
const nextLine = () => document.querySelector(".next").getAttribute("data-number");

/** @param {string} name @returns {string} */
const register = (name) =>
  [...document.querySelectorAll("#registers tr")].find((row) => row.firstChild.textContent === name)
    .querySelector(".hex").textContent;
