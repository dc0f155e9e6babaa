// Patch on the reference: the thread walks along z, and keeps nothing.
// fails: reuse (no-reuse)
// passes: naive, coarsened, launch, simulate

// replace: nextValue(here, in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + below + above, rate)
// with: nextValue(in[i], in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane], rate)

// replace: out[i] = here;
// with: out[i] = in[i];
