// Patch on the reference: one chunk holds the whole file.
// fails: memory (not-streamed)
// passes: fold, map, chunks, files

// BEGIN chunks
const int columns = input.columns();
std::vector<double> values, row(columns);
while (input.read(row.data(), columns) > 0) values.insert(values.end(), row.begin(), row.end());
const int rows = values.size() / columns;
const cudalab::DeviceBuffer<double> table(values);
cudalab::DeviceBuffer<double> results(rows);
if (folds(verb)) foldRows<<<rows / 256 + 1, 256>>>(verb, table.data(), rows, columns, results.data());
if (!folds(verb)) mapValues<<<rows / 256 + 1, 256>>>(verb, table.data(), rows, results.data());
writeResults(output, results.toVector().data(), rows);
// END chunks
