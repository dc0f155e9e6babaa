"""Going past a limit costs the step, and the message names the limit."""

# Each ends by itself if its limit does not stop it.
GREEDY = r"""
#include <fcntl.h>
#include <unistd.h>
#include <thread>
bool validate(const unsigned*, const unsigned*, const unsigned*, int) {
    return ftruncate(creat("sparse", 0600), 300 << 20) == 0;
}
int report(bool, float, float) {
    for (int count = 0; count < 600; ++count) std::thread(sleep, 2).detach();
    return sleep(2);
}
"""


def test_too_many_threads_and_too_large_a_file_fail(check, reference):
    result = check(
        f"#define validate unused1\n#define report unused2\n{reference}#undef validate\n#undef report{GREEDY}"
    )
    assert (result.status, result.having("fail")) == (1, ["validation", "report"])
    assert "256 MiB" in result["validation"]["message"]
    assert "more than 512" in result["report"]["message"]
