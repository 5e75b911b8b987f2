const filters = document.getElementById("filters");
const errors = document.querySelectorAll("article");

function applyFilters() {
  const { label, kind, shown } = filters.elements;
  let count = 0;
  for (const error of errors) {
    const fitsLabel = !label.value || error.dataset.labels.split(" ").includes(label.value);
    const fitsKind = !kind.value || error.dataset.kind === kind.value;
    error.hidden = !(fitsLabel && fitsKind);
    if (!error.hidden) count += 1;
  }
  shown.value = `${count} of ${errors.length} shown`;
}

filters.addEventListener("change", applyFilters);
applyFilters();
