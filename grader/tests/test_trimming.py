"""A build skips the library declarations that a program cannot reach, and that must change nothing else."""

import re
import subprocess

import pytest

from cudalab.base import paths
from cudalab.toolchain import BuildRequest, CompileError, build_program
from cudalab.toolchain.trimming import may_trim


@pytest.fixture
def trim(tmp_path):
    def run(text):
        (tmp_path / "lib").mkdir(exist_ok=True)
        text = text.replace("LIBRARY", f'# 1 "{tmp_path}/lib/a.h" 1').replace("USER", f'# 1 "{tmp_path}/a.cu"')
        (file := tmp_path / "a.ii").write_text(text)
        subprocess.run([paths.native() / "cudalab-trim", file, f"{tmp_path.resolve()}/lib/"], check=True)
        assert file.read_text().count("\n") == text.count("\n")
        return file.read_text()

    return run


@pytest.mark.parametrize(
    "declaration",
    [
        'extern "C" __attribute__((device)) struct tm* it(const char*, ...) noexcept(true) __asm__("x");',
        "template <class T, bool = (sizeof(T) < 4)> inline auto it(T a) -> decltype(a < a) { return '}'; }",
        "template <class T> struct [[deprecated]] it<T*> final : Base<T, 1> { int f() { return 1; } };",
        "template <class T> it<T>::it() : a{1}, b(2) { }",
        "template <class T> typename it<T>::type& it<T>::operator=(int) { }",
        "template <class T> constexpr bool it = sizeof(T) < 4;",
        "template <class T> using it = Other<T>;",
        "typedef struct { int a; } it;",
        "typedef struct it { int a; } other;",
        "typedef typename A<int>::type it[2];",
        "extern template class it<char>;",
        "using ::it;",
    ],
)
def test_a_declaration_stays_only_while_its_name_can_be_reached(trim, declaration):
    library = f"LIBRARY\nnamespace n {{\n{declaration}\ninline int via() {{ return it; }}\n}}\n"
    assert re.sub(r"#.*|\s", "", trim(f"{library}USER\nint a;\n")) == "namespacen{}inta;"
    assert declaration in trim(f"{library}USER\nint a = via();\n")


@pytest.mark.parametrize(
    "declaration",
    [
        "inline bool operator<(A a, A b) { return a.x < b.x; }",
        "static Init initialiser;",
        "static Init initialiser(1);",
        "struct A { } variable;",
        "int forTheLinker() { return 1; }",
        "static __attribute__((constructor)) void early() { }",
        "enum Colour { red };",
        "typedef int a, b;",
        "typedef int (*Pointer)(int);",
        "__typeof(a) b;",
        "__unknown(a) int b(int);",
        "template <class T> T* begin(T& range);",
        "using namespace std;",
        "#pragma nv_exec_check_disable\ntemplate <class T> void f(T) { }",
        "inline int unfinished() {",
    ],
)
def test_what_needs_no_name_or_is_not_understood_stays(trim, declaration):
    assert declaration in trim(f"LIBRARY\n{declaration}\nUSER\nint x;\n")


@pytest.mark.parametrize(("literal", "stays"), [("10ms", True), ('"a"s', True), ("0x1fULL + 1.f", False)])
def test_literal_operators_stay_for_a_literal_with_a_suffix(trim, literal, stays):
    assert ("inline" in trim(f'LIBRARY\ninline A operator""s(int) {{ }}\nUSER\nauto x = {literal};\n')) == stays


@pytest.mark.parametrize("users", ["#define N 4", "#undef N", "int x;", "#pragma pack(1)"])
def test_headers_that_follow_anything_of_the_users_stay_whole(trim, users):
    trimmed = trim(f"LIBRARY\n#define A 1\nint before();\nUSER\n{users}\nLIBRARY\nint after();\n")
    assert "after" in trimmed
    assert not re.search("before|#define|#undef", trimmed)


def test_a_raw_string_is_text_whatever_it_holds(trim):
    users = 'auto s = R"x(\n#define A )"\n# 1 "a"\n)x"; int a = it();\n'
    assert trim(f"LIBRARY\nint it();\nUSER\n{users}").endswith(users)


def test_flags_that_could_change_a_header_turn_it_off():
    assert may_trim(["-O2", "-I/a", "-std=c++17"])
    assert not any(may_trim([flag]) for flag in ("-DN=4", "-std=c++20", "-include", "--extended-lambda"))


PROGRAM = """
#include <cudalab/demo.cuh>
#include <iostream>
using namespace std::literals;
struct OnDevice { __device__ OnDevice() {} };
__global__ void k(float* x) {
    int unused;
    int* heap = new int[2]{};
    for (float y : {1.f, 2.f}) atomicAdd(x, sqrt(y) + max(heap[0], 1));
    printf("%d", heap[1]);
    delete[] heap;
}
int main() {
    auto [a, b] = std::pair(1s, "b"s);
    std::cout << a.count() << b << std::riemann_zeta(2.0);
    k<<<1, 1>>>(nullptr);
}
"""


def test_the_trimmed_build_succeeds_with_the_same_device_code_and_warnings(tmp_path):
    (source := tmp_path / "a.cu").write_text(PROGRAM)
    trimmed, whole = (
        build_program(BuildRequest([source], tmp_path / name, flags=flags))
        for name, flags in {"a": [], "b": ["-DUNUSED"]}.items()
    )
    assert not (tmp_path / "a/whole0").exists(), "it fell back on the untrimmed build"
    assert (tmp_path / "a/trimmed0/a.ptx").read_text() == (tmp_path / "b/whole0/a.ptx").read_text()
    assert '"unused" was declared but never referenced' in trimmed.warnings
    assert trimmed.warnings == whole.warnings


def test_a_definition_that_hides_in_an_unused_class_is_linked(tmp_path):
    (library := tmp_path / "lib").mkdir()
    (library / "a.h").write_text("struct Host { friend int hidden() { return 0; } };\ninline int hidden();\n")
    (source := tmp_path / "a.cu").write_text('#include "lib/a.h"\nint main() { return hidden(); }\n')
    assert build_program(BuildRequest([source], tmp_path / "build", library_folders=[library])).executable.exists()


def test_a_macro_that_breaks_an_unused_part_of_a_header_is_still_an_error(tmp_path):
    (source := tmp_path / "a.cu").write_text("#define inet_addr 1\n#include <arpa/inet.h>\nint main() {}\n")
    with pytest.raises(CompileError, match=r"inet\.h"):
        build_program(BuildRequest([source], tmp_path / "build"))
