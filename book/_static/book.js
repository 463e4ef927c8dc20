// What the theme lacks: marked targets, cues where a box scrolls, larger pictures, drawers that close.

(() => {
  const article = document.querySelector("article.bd-article");
  if (!article) return;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function showTarget() {
    const id = decodeURIComponent(location.hash.slice(1));
    const target = id && document.getElementById(id);
    // A table cell is several cells here: the paper's, and ours under each reading.
    for (const part of article.querySelectorAll("[data-item]")) {
      part.classList.toggle("marked", part.dataset.item === id);
    }
    if (!target) return;
    for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    const block = target.matches("td") ? "center" : "start";
    target.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }

  // Typeset maths moves everything below it, so the target is found again unless the reader has left.
  function followTargets() {
    let moved = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    for (const act of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      addEventListener(act, () => (moved = true), { once: true, passive: true });
    }
    addEventListener("hashchange", showTarget);
    addEventListener("load", async () => {
      await window.MathJax?.startup?.promise;
      await document.fonts.ready;
      article.querySelectorAll(SCROLLERS).forEach(cue);
      if (!moved) showTarget();
      document.documentElement.dataset.settled = "";
    });
  }

  const SCROLLERS = "div.math, .picture, .output.text_html, div:has(> table)";
  const cues = new WeakMap();

  function cue(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    const scrolls = hidden > 2 && getComputedStyle(box).overflowX !== "visible";
    if (scrolls && !cues.has(box)) {
      const words = box.matches(".picture") ? "Scroll sideways, or tap to open" : "Scroll sideways";
      cues.set(box, make("p", { className: "scroll-cue", textContent: `${words} →`, ariaHidden: "true" }));
      box.before(cues.get(box));
      box.tabIndex = 0;
      box.addEventListener("scroll", () => cue(box), { passive: true });
    }
    if (cues.has(box)) cues.get(box).hidden = !scrolls;
    box.classList.toggle("more-right", scrolls && box.scrollLeft < hidden - 2);
  }

  function cueScrolling() {
    // A cue changes the layout, which an observer may not do within its own frame.
    const observer = new ResizeObserver((changes) =>
      requestAnimationFrame(() => changes.forEach((change) => cue(change.target))),
    );
    article.querySelectorAll(SCROLLERS).forEach((box) => observer.observe(box));
  }

  function enlargePictures() {
    const larger = make("img");
    const close = make("button", { textContent: "Close ✕", autofocus: true });
    const dialog = make("dialog", { className: "larger", ariaLabel: "The figure, larger" });
    dialog.append(close);
    dialog.addEventListener("click", () => dialog.close());
    // Sphinx's own handler would swallow the key.
    dialog.addEventListener("keydown", (event) => event.key === "Escape" && dialog.close());
    document.body.append(dialog);
    for (const picture of article.querySelectorAll(".picture")) {
      const image = picture.querySelector("img");
      const open = (event) => {
        event.preventDefault();
        dialog.append(Object.assign(larger, { src: image.src, alt: image.alt }));
        larger.style.cssText = picture.style.cssText;
        dialog.showModal();
      };
      Object.assign(image, { tabIndex: 0, title: "Open larger", onclick: open });
      image.addEventListener("keydown", (event) => event.key === "Enter" && open(event));
    }
  }

  function closeDrawers() {
    for (const drawer of document.querySelectorAll("dialog[id$=-sidebar-modal]")) {
      drawer.addEventListener("click", (event) => event.target.closest("a[href]") && drawer.close());
    }
  }

  followTargets();
  cueScrolling();
  enlargePictures();
  closeDrawers();
})();
