#pragma once

namespace quadrel::cli {

/// All that the command `quadrel` does. Returns its exit status.
int run_program(int argc, const char* const* argv);

}  // namespace quadrel::cli
