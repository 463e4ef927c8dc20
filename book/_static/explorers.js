// Swap an explorer's static picture for a live one. Bokeh is loaded only when one comes into view.

const EXPLORERS = {};

(() => {
  const folder = new URL("explorers/", document.currentScript.src);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const loading = {};
  const load = (file) =>
    (loading[file] ??= new Promise((onload, onerror) =>
      document.head.append(make("script", { src: new URL(file, folder), onload, onerror })),
    ));

  function slider({ label, options, start }, name) {
    const range = make("input", { type: "range", name, min: 0, max: options.length - 1 });
    const shown = make("output");
    range.value = start;
    range.oninput = () => (shown.value = range.ariaValueText = options[range.value]);
    range.oninput();
    return make("label", {}, make("span", {}, label), range, shown);
  }

  function buttons({ label, options, start }, name) {
    const choices = options.map((option, value) =>
      make("label", {}, make("input", { type: "radio", name, value, checked: value === start }), option),
    );
    return make("div", { role: "radiogroup", ariaLabel: label }, make("span", {}, label), ...choices);
  }

  // Bokeh wants an image as one flat array with a shape.
  const asImage = (rows) =>
    Bokeh.require("core/util/ndarray").ndarray(rows.flat(), {
      dtype: "float32",
      shape: [rows.length, rows[0].length],
    });

  async function start(figure) {
    const kind = figure.className.match(/explorer-(\w+)/)[1];
    await Promise.all([load("bokeh.min.js"), load(`${kind}.js`)]);
    const { plot, controls, states } = EXPLORERS[kind];
    const picture = figure.querySelector(".picture");
    const form = make("form", {}, ...controls.map((c, name) => (c.slider ? slider : buttons)(c, name)));
    const canvas = make("div", { className: "canvas", role: "img" });
    canvas.ariaLabel = picture.querySelector("img").alt;
    const finding = make("p", { className: "finding", ariaLive: "polite" });
    picture.replaceWith(make("div", { className: "live" }, form, canvas, finding));

    const [view] = await Bokeh.embed.embed_item(plot, canvas);
    form.oninput = () => {
      const { text, layers } = states[[...new FormData(form).values()].join()];
      finding.textContent = text;
      for (const [name, columns] of Object.entries(layers)) {
        const source = view.model.document.get_model_by_name(name);
        const images = columns.image && { image: columns.image.map(asImage) };
        source.data = { ...source.data, ...columns, ...images };
      }
    };
    form.oninput();
  }

  const observer = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      observer.unobserve(target);
      start(target);
    }
  });
  document.querySelectorAll("figure.explorer").forEach((figure) => observer.observe(figure));
})();
