// Patch on the reference: the calls are asynchronous, but one stream does one thing at a time.
// fails: overlap (one-stream)
// passes: pinned, queue, chunks, graph, replay

// replace: streams[chunk % std::size(streams)]
// with: streams[0]
