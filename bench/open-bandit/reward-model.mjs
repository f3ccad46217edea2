// The fixed model behind the expected doubly robust estimates.
export default (_context, item) => 0.002 + 0.0002 * Number(item);
