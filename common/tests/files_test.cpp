#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cudalab/files/bitmap.hpp>
#include <cudalab/files/csv.hpp>
#include <cudalab/files/locks.hpp>
#include <cudalab/files/table.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace {

using namespace cudalab;
using namespace std::string_literals;
namespace fs = std::filesystem;
using Values = std::vector<double>;

class Files : public testing::Test {
protected:
    void SetUp() override {
        fs::create_directories(folder_);
        fs::current_path(folder_);
    }
    void TearDown() override {
        fs::current_path(folder_.parent_path());
        fs::remove_all(folder_);
    }

private:
    fs::path folder_ = fs::temp_directory_path() / ("cudalab-files-" + std::to_string(getpid()));
};

std::string saved(const std::string& name, const std::string& text) {
    std::ofstream(name, std::ios::binary) << text;
    return name;
}

std::string textOf(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream(name).rdbuf();
    return text.str();
}

Values tableOf(const std::string& a, const std::string& b = "") {
    std::vector paths{saved("a", a)};
    if (!b.empty()) paths.push_back(saved("b", b));
    Table table(paths);
    Values values;
    std::array<double, 5> some{};
    while (const size_t count = table.read(some.data(), some.size()))
        values.insert(values.end(), some.begin(), some.begin() + count);
    return values;
}

Values csvOf(const std::string& text) {
    std::array<float, 8> values{};
    const size_t count = readCsvLine(saved("a", text), values.data(), values.size());
    return {values.begin(), values.begin() + count};
}

template <typename Action>
void expectError(const std::string& start, Action action) {
    try {
        action();
        ADD_FAILURE() << "no error: " << start;
    } catch (const FileError& error) {
        EXPECT_EQ(std::string(error.what()).substr(0, start.size()), start);
    }
}

TEST_F(Files, ATableReadsTheSameHoweverItWasSaved) {
    for (const char* text : {"1.5 -2\n1000 0\n", "\xEF\xBB\xBF+1.5\t-2.\r\n\r\n 1E3  1e-999 ", "1.5 -2\r1000 .0\r",
                             "\"1.5\" \xE2\x88\x92"
                             "2\n \t\n1e+3 00\n\n"})
        EXPECT_EQ(tableOf(text), (Values{1.5, -2, 1000, 0})) << text;
    EXPECT_EQ(tableOf("1 2\n\n3 4", "\n10\n20\n"), (Values{1, 2, 10, 3, 4, 20}));
    EXPECT_EQ(tableOf(" \n"), Values{});
}

TEST_F(Files, ABlockMayEndAtAnyByteOfALine) {
    for (size_t shift = 0; shift < 9; ++shift) {
        const std::string text = std::string((1 << 18) - shift, ' ') + "12 34\r\n56 78\r\n";
        EXPECT_EQ(tableOf(text), (Values{12, 34, 56, 78}));
        expectError("a:3: \"x\"", [&] { tableOf(text + "x"); });
    }
}

TEST_F(Files, RowsStayPairedThoughOneFileIsLongerInBytes) {
    std::string a, b;
    Values want;
    for (int row = 0; row < 30'000; ++row) {
        a += std::to_string(row) + '\n';
        b += std::string(row % 100, ' ') + std::to_string(-row) + (row % 7 == 0 ? "\r\n\r\n" : "\n");
        want.insert(want.end(), {1.0 * row, -1.0 * row});
    }
    EXPECT_EQ(tableOf(a, b), want);
}

TEST_F(Files, ATablesErrorsNameThePlaceAndTheCause) {
    const std::pair<std::string, std::string> cases[] = {
        {"1 2\n\n3\n", "a:3: this row has 1 column, but the one on line 1 has 2"},
        {"1\n2 3\n", "a:2: this row has 2 columns"},
        {"1\n1,5\n", "a:2: \"1,5\" has a comma, which could be a decimal comma"},
        {"1-2\n", "a:1: \"1-2\" is not a number"},
        {"+-1\n", "a:1: \"+-1\" is not a number"},
        {"0x10\n", "a:1: \"0x10\" is not a number"},
        {"nan\n", "a:1: \"nan\" is not a number"},
        {"1e999\n", "a:1: \"1e999\" is too large"},
        {"\xFF\xFE"
         "1\0\n\0"s,
         "a:1: this is UTF-16"},
        {std::string(17 << 20, '1'), "a:1: this line is longer than the limit of 16 MiB"},
    };
    for (const auto& each : cases) expectError(each.second, [&] { tableOf(each.first); });
    expectError("b:3: unequal row counts: this is row 2, and a has only 1", [] { tableOf("1\n", "1\n\n2\n"); });
    expectError("b:2: \"x\"", [] { tableOf("1\n2\n", "1\nx\n2\n"); });
    expectError("b:1: unequal row counts", [] { tableOf("", "1\n"); });
    expectError("none: cannot read it", [] { Table({"none"}).columns(); });
    expectError(".: cannot read it", [] { Table({"."}).columns(); });
}

TEST_F(Files, ACsvLineReadsTheSameHoweverItWasSaved) {
    for (const char* text : {"1.5,1000,0\n", "\xEF\xBB\xBF\r\n +1.5 , \"1E3\",1e-60,\r\n,,,\r\n"})
        EXPECT_EQ(csvOf(text), (Values{1.5, 1000, 0})) << text;
    expectError("a:1: value 2 is empty", [] { csvOf("1,,3"); });
    expectError("a:2: a second line", [] { csvOf("1\n2\n"); });
    expectError("a:1: value 1: \"1,5\" has a comma", [] { csvOf("\"1,5\",2"); });
    expectError("a:1: value 2: \"5;2\" has a semicolon", [] { csvOf("1,5;2,5"); });
    expectError("a:1: value 1: \"1e39\" is too large", [] { csvOf("1e39"); });
}

TEST_F(Files, FloatsOfEveryMagnitudeReadBackExactly) {
    std::vector<float> values;
    for (uint32_t bits = 1; bits < 0x7F800000; bits += 1'000'003) values.push_back(std::bit_cast<float>(bits));
    writeCsvLine("a", values.data(), values.size());
    std::vector<float> again(values.size());
    EXPECT_EQ(readCsvLine("a", again.data(), again.size()), values.size());
    EXPECT_EQ(again, values);
}

TEST_F(Files, AnOutputReplacesTheOldFileOnlyWhenCommitted) {
    fs::permissions(saved("old", "old"), fs::perms::owner_all);
    fs::create_symlink("old", "link");
    OutputFile("link").write("half");
    EXPECT_EQ(textOf("old"), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);

    const OutputFile abandoned("link");
    OutputFile file("link");
    file.write("new");
    file.commit();
    EXPECT_EQ(textOf("old"), "new");
    EXPECT_EQ(fs::status("old").permissions(), fs::perms::owner_all);
}

TEST_F(Files, AFullDiskIsAnError) {
    expectError("/dev/full: cannot write it", [] {
        OutputFile file("/dev/full");
        file.write("1");
        file.commit();
    });
}

TEST_F(Files, ALockEndsALongSleep) {
    const std::jthread producer([] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        createLock("ready");
    });
    const auto start = std::chrono::steady_clock::now();
    waitForLock("ready", 60);
    EXPECT_TRUE(fileExists("ready"));
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(60));
}

TEST_F(Files, ABitmapHasPaddedRowsFromTheBottomWithBlueFirst) {
    const Picture picture{1, 2, {1, 2, 3, 4, 5, 6}};
    writeBitmap("a.bmp", picture);
    EXPECT_EQ(textOf("a.bmp").substr(54), "\6\5\4\0\3\2\1\0"s);
    EXPECT_EQ(readBitmap("a.bmp").rgb, picture.rgb);

    const std::string topFirst = textOf("a.bmp").replace(22, 4, "\xFE\xFF\xFF\xFF");
    EXPECT_EQ(readBitmap(saved("b.bmp", topFirst)).rgb, (std::vector<unsigned char>{4, 5, 6, 1, 2, 3}));
}

TEST_F(Files, ABitmapThatIsCutOffOrTooLargeOrAnotherFormatIsRefused) {
    writeBitmap("a.bmp", {1, 2, {1, 2, 3, 4, 5, 6}});
    EXPECT_THROW(readBitmap(saved("b", textOf("a.bmp").substr(0, 60))), FileError);
    EXPECT_THROW(readBitmap(saved("b", textOf("a.bmp").replace(18, 4, "\xFF\xFF\xFF\x7F"))), FileError);
    EXPECT_THROW(readBitmap(saved("b", textOf("a.bmp").replace(0, 4, "\x89PNG"))), FileError);
}

}  // namespace
