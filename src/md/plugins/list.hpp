#pragma once

/// The plugin forces, each by the name of its folder. docs/adding-a-force.md says what a folder must define.
#define QUADREL_FOR_EACH_PLUGIN(DO) DO(container) DO(eam) DO(local_density)
