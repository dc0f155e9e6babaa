// Patch on the reference: lane 0 believes the shuffle, which gave it its own value back.
// fails: differences (wrong-result)
// passes: pack, neighbours, rows, tickets
// replace: if (i % lanes == 0) previous = i > 0 ? x[i - 1] : 0;
// with: if (i == 0) previous = 0;
