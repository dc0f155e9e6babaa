// Patch on the reference: the rank assumes that a group's lanes are side by side.
// fails: tickets (wrong-tickets)
// passes: pack, differences, rows, aggregation
// replace: __popc(peers & lowerLanes)
// with: lane - leader
