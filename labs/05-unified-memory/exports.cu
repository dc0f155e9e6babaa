#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

// `words` holds argc strings, each ended by a zero byte. As in main, a null pointer follows the last.
template <typename Int>
auto cudalabParse(Int argc, char* words,
                  Int* numbers) -> decltype(parseArguments(argc, &words, numbers[0], numbers[1])) {
    char* argv[8] = {};
    for (int i = 0; i < argc; ++i, words += __builtin_strlen(words) + 1) argv[i] = words;
    return parseArguments(argc, argv, numbers[0], numbers[1]);
}

CUDALAB_KERNEL(mix, unsigned*, unsigned*, int, int);
CUDALAB_FUNCTION(mixOnCpu, unsigned*, unsigned*, int, int);
CUDALAB_FUNCTION(mixOnGpu, unsigned*, unsigned*, int, int, int);
CUDALAB_FUNCTION(prefetch, unsigned*, unsigned*, int);
CUDALAB_ADAPTED(parseArguments, cudalabParse, int, char*, int*);
