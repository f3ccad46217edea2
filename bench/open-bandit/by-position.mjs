// Favours one item for each position on the page, and shows any item a fifth of the time.
export default {
  id: "by-position",
  version: "1",
  select({ position }, actions) {
    const action = String((position * 11) % 34);
    return { action, probabilities: actions.map((item) => 0.2 / actions.length + (item === action ? 0.8 : 0)) };
  },
};
