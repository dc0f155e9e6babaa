// Patch on the reference: a patch is 8 neighbouring rows by 8 neighbouring columns, as in most textbooks.

// replace: i / 4 * (tileSize / 2) + owner * 4 + i % 4
// with: owner * 8 + i
