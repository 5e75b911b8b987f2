// Any number of documents, of any length, as pages that a browser can draw at once.

const PAGE = 10_000; // Code points.
const LINE = 50; // What a passage counts for besides its text.

/** Each document, or the stretches of a long one. No cut falls inside an entity. */
export function passagesOf(documents) {
  return documents.flatMap(({ text, entities }, index) => {
    // JavaScript counts an emoji twice, and Onoma once.
    const length = text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
    const passages = [];
    for (let start = 0, taken = 0; start < length; start = passages.at(-1).end) {
      const first = taken;
      let end = Math.min(start + PAGE, length);
      while (entities[taken]?.start < end) end = Math.max(end, entities[taken++].end);
      passages.push({ number: index + 1, text, start, end, entities: entities.slice(first, taken) });
    }
    return passages;
  });
}

/** There is always a page, if an empty one. */
export function pagesOf(passages) {
  const pages = [[]];
  let room = PAGE;
  for (const passage of passages) {
    const size = passage.end - passage.start + LINE;
    if (size > room && pages.at(-1).length) {
      pages.push([]);
      room = PAGE;
    }
    pages.at(-1).push(passage);
    room -= size;
  }
  return pages;
}
