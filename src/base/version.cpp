#include "quadrel/version.hpp"

std::string quadrel::version() {
    return QUADREL_VERSION;
}
