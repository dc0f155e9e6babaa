// Patch on the reference: the place is read first, and claimed afterwards.
// fails: any-order (global-race)
// passes: count, scatter, ballots, launch, speed
// replace: kept[atomicAdd(count, 1)] = x[i];
// with: kept[*count] = x[i], atomicAdd(count, 1);
