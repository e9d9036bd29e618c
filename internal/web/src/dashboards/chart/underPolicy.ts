// Imported before Plotly, this lets it run under a Content-Security-Policy without 'unsafe-inline'.

// Plotly adds two <style> elements as it loads, unless it finds their ids. Chart.css stands in for the
// first, and the second is for maps.
for (const id of ["plotly.js-style-global", "9f215cf04c5486422605d13261cb87401f4e7763b6296af81e98efbc0130da53"]) {
  document.head.append(Object.assign(document.createElement("meta"), { id, className: "no-inline-styles" }));
}

// It styles heatmaps, colour bars and exponents by the attribute, which the policy refuses, though it
// admits the same through the CSSOM.
SVGElement.prototype.setAttribute = function (this: SVGElement, name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
