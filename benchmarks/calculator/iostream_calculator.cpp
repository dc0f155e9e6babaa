// The baseline: the calculator's add, mul and div as one would first write them, with iostream on one core. It makes no
// needless flush or allocation, and it checks nothing.
//
// usage: iostream_calculator add|mul|div file1 [file2] out
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
    if (argc != 4 && argc != 5) {
        std::cerr << "usage: iostream_calculator add|mul|div file1 [file2] out\n";
        return 2;
    }
    const char verb = argv[1][0];
    std::vector<std::ifstream> inputs(argv + 2, argv + argc - 1);
    std::ofstream output(argv[argc - 1]);
    output << std::fixed << std::setprecision(6);

    std::string line;
    std::istringstream words;
    for (;;) {
        double result = 0;
        bool first = true;
        for (std::ifstream& input : inputs) {
            if (!std::getline(input, line)) return output.flush() ? 0 : 1;
            words.clear();
            words.str(line);
            for (double value = 0; words >> value; first = false) {
                if (first) {
                    result = value;
                } else if (verb == 'a') {
                    result += value;
                } else {
                    result = verb == 'm' ? result * value : result / value;
                }
            }
        }
        output << result << '\n';
    }
}
