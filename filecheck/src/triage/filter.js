// Shows the entries that have every word and every ticked badge, in the ticked sections or in all.
const ticked = name => [...this.querySelectorAll(`[name=${name}]:checked`)].map(box => box.value);
const terms = this.elements.words.value.toLowerCase().split(/\s+/);
const kinds = ticked('kind');
const badges = ticked('badge');
for (const section of document.querySelectorAll('section')) {
  for (const entry of section.querySelectorAll('details')) {
    const text = entry.textContent.toLowerCase();
    const marks = [...entry.querySelectorAll('mark')].map(mark => mark.textContent);
    entry.hidden = !(terms.every(term => text.includes(term))
      && badges.every(badge => marks.includes(badge))
      && (kinds.length === 0 || kinds.includes(section.id)));
  }
  section.hidden = !section.querySelector('details:not([hidden])');
}
const count = selector => document.querySelectorAll(selector).length;
this.elements.shown.value = `${count('details:not([hidden])')} of ${count('details')}`;
