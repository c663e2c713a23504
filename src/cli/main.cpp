#include "cli/program.hpp"

int main(int argc, char** argv) {
    return quadrel::cli::run_program(argc, argv);
}
