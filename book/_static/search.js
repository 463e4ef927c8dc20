// Answer "Eq. 13", "fig 6 paper 2" or "T5" with the item itself. Sphinx's search drops the number.

(() => {
  const KINDS = { eq: "eq", th: "theorem", al: "algorithm", ta: "table", fi: "figure" };
  const NUMBERED = /\b(eq|eqn|equation|thm|theorem|alg|algorithm|tab|table|fig|figure)s?[.\s]*\(?(\d+)/;
  const TAGGED = /^(?:eq\w*[.\s]*)?\(?([ytr])(\d+)\)?$/;
  const PAPERS = { "glr-mcc": /paper 1|glr|yang/, sanfsp: /paper 2|sanfsp|tao/ };
  const TAGS = { y: "glr-mcc-eq-", t: "sanfsp-eq-", r: "eq-r" };

  // The ids that a query names, or nothing if it is not a number of this sort.
  function named(query) {
    const tagged = query.match(TAGGED);
    if (tagged) return [TAGS[tagged[1]] + tagged[2]];
    const numbered = query.match(NUMBERED);
    if (!numbered) return null;
    const all = Object.keys(PAPERS);
    const asked = all.filter((paper) => PAPERS[paper].test(query));
    const kind = KINDS[numbered[1].slice(0, 2)];
    return (asked.length ? asked : all).map((paper) => `${paper}-${kind}-${numbered[2]}`);
  }

  const byWords = Search._performSearch;

  // Sphinx ranks a page that has each word above the section whose heading is the very phrase.
  function headingsFirst(results, phrase) {
    const heads = ([, title, anchor]) => anchor && title.split(" > ").pop().toLowerCase().includes(phrase);
    return phrase.includes(" ") ? [...results.filter((r) => !heads(r)), ...results.filter(heads)] : results;
  }

  Search._performSearch = (query, ...terms) => {
    const phrase = query.toLowerCase().trim();
    const ids = named(phrase);
    if (!ids) return headingsFirst(byWords(query, ...terms), phrase);
    // Or the page would light up every "eq" that it holds.
    localStorage.removeItem("sphinx_highlight_terms");
    terms[2].clear();
    // Sphinx shows the last result first.
    return NUMBERED_ITEMS.filter((item) => ids.includes(item.id))
      .map((item) => [item.page, item.label, `#${item.id}`, item.about, 100, item.page])
      .reverse();
  };
})();
