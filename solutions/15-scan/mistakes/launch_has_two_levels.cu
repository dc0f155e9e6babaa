// Patch on the reference: the totals are scanned as tiles, which is right only if they fit in one.
// fails: launch (wrong-result)
// passes: one-block, doubling, tiles, shuffles, offsets
// replace: launchScan(totals, scannedTotals, tiles, scannedTotals + tiles);
// with: scanTiles<<<(tiles - 1) / tileSize + 1, tileSize>>>(totals, scannedTotals, scannedTotals + tiles, tiles);
