#include "cli/request.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <utility>

#include "base/output_check.hpp"
#include "base/words.hpp"
#include "quadrel/error.hpp"
#include "quadrel/version.hpp"

namespace quadrel::cli {

namespace {

/// CLI11 would say only that a command is required.
void check_command_name(const CLI::App& app, const std::string& word) {
    if (word.starts_with('-')) return;
    if (app.get_subcommands([&](const CLI::App* command) { return command->check_name(word); }).empty()) {
        throw InputError(fmt::format("there is no command `{}`; `quadrel --help` lists them", word));
    }
}

/// Found out now, and not after the work is done.
std::string check_file_can_be_made(const std::filesystem::path& file) {
    std::error_code ignored;
    if (file.empty() || std::filesystem::is_directory(file, ignored)) return "needs the name of a file";
    const std::filesystem::path folder = file.has_parent_path() ? file.parent_path() : ".";
    return std::filesystem::is_directory(folder, ignored) ? "" : "there is no folder " + folder.string();
}

/// The same, and that it would take the place of no input or result. A command checks it against its own inputs later.
auto file_of_format(const OutputFormat& format) {
    return [format](const std::filesystem::path& file) {
        std::string fault = check_file_can_be_made(file);
        if (fault.empty()) check_output(file, format);
        return fault;
    };
}

/// Whole numbers with commas between them. `form` shows what the option takes.
std::vector<int> integers_in(const std::string& text, const char* option, const char* form) {
    std::vector<int> integers;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        const auto integer = parse_integer(trimmed(std::string_view(text).substr(start, end - start)));
        if (!integer || !std::in_range<int>(*integer)) {
            throw InputError(
                fmt::format("{} takes {}, in whole numbers below 2^31, not {}", option, form, quote(text)));
        }
        integers.push_back(static_cast<int>(*integer));
        start = end + 1;
    }
    return integers;
}

probe::Member member_in(const std::string& text) {
    const std::vector<int> integers = integers_in(text, "--member", "OFFSET,SIZE");
    if (integers.size() != 2) throw InputError("--member takes OFFSET,SIZE, not " + quote(text));
    return {integers[0], integers[1]};
}

probe::Memory memory_named(const std::string& text) {
    if (!is_one_of(lower_case(text), "shared global"))
        throw InputError("--memory takes shared or global, not " + quote(text));
    return lower_case(text) == "shared" ? probe::Memory::shared : probe::Memory::global;
}

std::map<std::string, std::vector<std::int64_t>> read_index_arrays(const std::vector<std::string>& assignments) {
    std::map<std::string, std::vector<std::int64_t>> arrays;
    for (const std::string& assignment : assignments) {
        const std::size_t sign = assignment.find('=');
        if (sign == std::string::npos) throw InputError("--index-array takes NAME=FILE, not " + quote(assignment));
        const std::string name = assignment.substr(0, sign);
        if (arrays.contains(name)) throw InputError(fmt::format("--index-array gives {} twice", quote(name)));
        arrays[name] = probe::read_index_array(assignment.substr(sign + 1));
    }
    return arrays;
}

class Parser {
public:
    Parser() {
        app_.set_version_flag("--version", "quadrel " + version());
        app_.require_subcommand(1);
        app_.footer(
            "`quadrel COMMAND --help` lists the options of a command.\nExample: quadrel run examples/liquid.toml");

        add_init();
        CLI::App* run = add_computation(Command::run, "run", "Simulate, and write the results into a folder");
        run->add_option("--out", request_.out, "The folder for the results [RUN.out]")->type_name("DIR");
        run->add_flag("--overwrite", request_.overwrite, "Replace the results that the folder holds");
        run->add_option("--time-limit", request_.time_limit,
                        "Write a checkpoint and stop after this long: 90s, 45m, 23.5h or 2d")
            ->type_name("TIME")
            ->transform(CLI::AsNumberWithUnit(
                            std::map<std::string, double>{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}},
                            CLI::AsNumberWithUnit::UNIT_REQUIRED)
                            .description(""))
            ->check(CLI::PositiveNumber.description(""));
        run->footer("Example: quadrel run examples/liquid.toml --precision double");
        add_report();

        CLI::App* energy = add_computation(Command::energy, "energy", "Energy terms, virial and forces of the input");
        energy->add_option("--forces", request_.forces, "Write the forces as an N x 3 NumPy array")
            ->type_name("F.npy")
            ->check(file_of_format(npy_format));
        energy->footer("Example: quadrel energy examples/salt.toml --forces forces.npy");

        CLI::App* verify =
            add_computation(Command::verify, "verify", "Compare a device with the all-pairs reference on your system");
        verify->footer("Example: quadrel verify examples/mixture.toml --device opencl");

        CLI::App* bench = add_computation(Command::bench, "bench", "Time a step, or a call of the beamformer");
        bench->get_option("RUN.toml")
            ->description(
                "A run file, or a case: lj64k, lj1m, lj16m, collide64k, hs1m, dhfr, dhfr-rf, dhfr27; sector, doppler, "
                "planewave, volume, focused, ensemble or power");
        bench->footer("Example: quadrel bench lj64k --device cuda");

        CLI::App* beamform = add_computation(Command::beamform, "beamform", "Form an ultrasound image by delay-and-sum",
                                             "SCAN.toml", "The scan file, or a UFF file");
        beamform->add_option("--out", request_.out, "The image, as a NumPy array [SCAN.image.npy]")
            ->type_name("IMAGE.npy")
            ->check(file_of_format(npy_format));
        beamform->add_option("--png", request_.picture, "Also write a picture of it")
            ->type_name("P.png")
            ->check(file_of_format(png_format));
        beamform->add_option("--f-number", request_.f_number, "Depth over aperture; 0 takes every element")
            ->type_name("F");
        beamform->footer("Example: quadrel beamform scan.toml --png scan.png");

        for (CLI::App* command : {run, bench, beamform}) {
            command->add_flag("--profile", request_.profile,
                              "Show each kernel's time, its ideal time and what bounds it");
        }
        for (CLI::App* command : {run, energy, verify, bench}) {
            command->add_flag("--no-mpi", request_.no_mpi, "Work alone, even as one task of an MPI job");
            add_assignments(*command);
        }
        add_probe();
        add_command(Command::devices, "devices", "List the devices, and why any cannot be used")
            ->footer("Example: quadrel devices --json");
    }

    std::variant<Request, Reply> parse(int argc, const char* const* argv) {
        if (argc > 1) check_command_name(app_, argv[1]);
        try {
            app_.parse(argc, argv);
            return request_;
        } catch (const CLI::CallForHelp&) {
            return app_.help();
        } catch (const CLI::CallForVersion& version_text) {
            return fmt::format("{}\n", version_text.what());
        } catch (const CLI::ParseError& error) {
            const auto given = app_.get_subcommands();
            throw InputError(fmt::format("{}; see `quadrel {}--help`", error.what(),
                                         given.empty() ? "" : given.front()->get_name() + ' '));
        }
    }

private:
    CLI::App* add_command(Command command, const char* name, const char* job) {
        CLI::App* parser = app_.add_subcommand(name, job)->group("Commands");
        parser->callback([this, command] { request_.command = command; })->footer("");
        add_json(*parser);
        return parser;
    }

    void add_json(CLI::App& parser) {
        parser.add_flag("--json", request_.json, "Print one JSON object on standard output");
    }

    void add_assignments(CLI::App& parser) {
        std::vector<std::string>& assignments = request_.options.assignments;
        const auto add_seed = [&assignments](const std::string& seed) { assignments.push_back("seed=" + seed); };
        const auto add_all = [&assignments](const std::vector<std::string>& given) {
            assignments.insert(assignments.end(), given.begin(), given.end());
        };
        parser
            .add_option_function<std::vector<std::string>>("--set", add_all,
                                                           "Replace a key, as in stage.heat.steps=1000")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        parser.add_option_function<std::string>("--seed", add_seed, "Replace the run file's seed")->type_name("N");
    }

    void add_init() {
        CLI::App* init = add_command(Command::init, "init", "Write a commented run file or scan file for an input");
        init->add_option("INPUT", request_.subject, "A prmtop, .top, PSF, OpenMM System, LAMMPS file, XYZ, PDB or .mat")
            ->required()
            ->type_name("");
        init->add_option("COORDINATES", request_.coordinates, "For a topology or a System [the file beside it]")
            ->type_name("");
        init->add_option("--settings", request_.settings, "GROMACS's .mdp files, a stage for each")->type_name("FILE");
        init->add_option("--index", request_.index, "GROMACS's .ndx file")->type_name("FILE");
        init->add_option("--parameters", request_.parameters, "CHARMM's .prm and .str files [those beside it]")
            ->type_name("FILE");
        init->add_option("--box", request_.box, "Three lengths in nm, and perhaps three angles")
            ->expected(3, 6)
            ->type_name("N");
        init->add_option("--var", request_.variables, "Sets a variable of a LAMMPS input, as its -var does")
            ->allow_extra_args(false)
            ->type_name("NAME=VALUE");
        init->add_option("--units", request_.units, "md or reduced [as the input suggests]")->type_name("NAME");
        init->add_option("--out", request_.out, "The run file [run.toml]")
            ->type_name("RUN.toml")
            ->check(check_file_can_be_made);
        init->add_flag("--overwrite", request_.overwrite, "Replace that file");
        init->footer("Example: quadrel init protein.prmtop protein.rst7");
    }

    void add_report() {
        CLI::App* report = add_command(Command::report, "report", "Write one page with the plots and means of a run");
        report->add_option("DIR", request_.subject, "The results of a run, finished or not")->required()->type_name("");
        report->add_option("--out", request_.out, "The page [DIR/report.html]")
            ->type_name("P.html")
            ->check(check_file_can_be_made);
        report->footer("Example: quadrel report examples/liquid.out");
    }

    void add_probe() {
        CLI::App* probe = add_command(Command::probe, "probe", "Measure and explain a GPU's memory system");
        CLI::Option* experiments = probe
                                       ->add_option("EXPERIMENT", request_.experiments,
                                                    fmt::format("{} [all]", fmt::join(probe::experiment_names(), ", ")))
                                       ->type_name("");
        CLI::Option* page = probe->add_option("--html", request_.page, "Also write a page with plots")
                                ->type_name("P.html")
                                ->check(file_of_format(html_format));
        probe->require_subcommand(0, 1)->footer("Example: quadrel probe structs gather --html probe.html");

        CLI::App* access = add_access(*probe)->excludes(experiments)->excludes(page);
        for (CLI::App* parser : {probe, access}) {
            parser
                ->add_option("--device", request_.options.device,
                             "Where to measure: auto, cuda[:N] or opencl[:N] [auto]")
                ->type_name("NAME");
        }
        probe->callback([this, access] { request_.command = access->parsed() ? Command::access : Command::probe; });
    }

    CLI::App* add_access(CLI::App& parent) {
        probe::Access& access = request_.access;
        CLI::App* parser =
            parent.add_subcommand("access", "Predict the bank conflicts and sectors of a read or a write");
        parser->footer(
            "Example: quadrel probe access --index \"tile[threadIdx.x][threadIdx.y]\" --block 32,32 \\\n"
            "             --declare \"__shared__ float tile[32][32]\"");
        add_json(*parser);
        parser->add_option("--index", access.index, "An element or its number, in C: tile[i][j].x, or threadIdx.x * 9")
            ->required()
            ->type_name("EXPRESSION");
        parser->add_flag("--write", access.is_write, "The threads write it, and do not read it");
        const auto add_declarations = [&access](const std::vector<std::string>& given) {
            access.declarations = fmt::format("{}", fmt::join(given, ";\n"));
        };
        CLI::Option* declare = parser
                                   ->add_option_function<std::vector<std::string>>(
                                       "--declare", add_declarations, "The array, its structs and any integers, in C")
                                   ->allow_extra_args(false)
                                   ->type_name("DECLARATIONS");
        parser->add_option("--define", access.defines, "An integer, which may depend on the thread")
            ->allow_extra_args(false)
            ->type_name("NAME=VALUE");
        parser
            ->add_option_function<std::vector<std::string>>(
                "--index-array", [&access](const auto& given) { access.index_arrays = read_index_arrays(given); },
                "The whole numbers that NAME[i] stands for, in a text file")
            ->allow_extra_args(false)
            ->type_name("NAME=FILE");

        add_dimensions(*parser, "--block", "blockDim [one warp]", access.block);
        add_dimensions(*parser, "--grid", "gridDim", access.grid);
        add_dimensions(*parser, "--block-index", "blockIdx [0,0,0]", access.block_index);
        parser->add_option("--bytes", access.bytes, "The size of an element that is not declared [4]")
            ->excludes(declare)
            ->type_name("N");
        parser
            ->add_option_function<std::string>(
                "--member", [&access](const std::string& given) { access.member = member_in(given); },
                "The part of an element that is taken, in bytes [all of it]")
            ->type_name("OFFSET,SIZE");
        parser
            ->add_option_function<std::string>(
                "--memory", [&access](const std::string& given) { access.memory = memory_named(given); },
                "Where the array is: shared or global [as declared]")
            ->type_name("NAME");
        parser->add_option("--lanes", access.lanes, "Lanes in a warp [32]")->type_name("N");
        parser->add_option("--banks", access.banks, "Banks of shared memory, each 4 bytes wide [32]")->type_name("N");
        return parser;
    }

    static void add_dimensions(CLI::App& parser, const char* name, const char* meaning, std::vector<int>& integers) {
        const char* form = "X[,Y[,Z]]";
        parser
            .add_option_function<std::string>(
                name, [=, &integers](const std::string& given) { integers = integers_in(given, name, form); }, meaning)
            ->type_name(form);
    }

    CLI::App* add_computation(Command command, const char* name, const char* job, const char* subject = "RUN.toml",
                              const char* meaning = "The run file") {
        CLI::App* parser = add_command(command, name, job);
        parser->add_option(subject, request_.subject, meaning)->required()->type_name("");
        parser->add_option("--device", request_.options.device, "auto, cuda[:N], opencl[:N], cpu or reference [auto]")
            ->type_name("NAME");
        parser->add_option("--precision", request_.options.precision, "mixed or double [mixed]")->type_name("NAME");
        parser->add_option("--threads", request_.options.threads, "Threads of the device cpu, or for compiling [all]")
            ->type_name("N");
        return parser;
    }

    CLI::App app_{"Quadrel: molecular dynamics on CUDA, OpenCL and the CPU", "quadrel"};
    Request request_;
};

}  // namespace

std::variant<Request, Reply> parse_command_line(int argc, const char* const* argv) {
    return Parser().parse(argc, argv);
}

}  // namespace quadrel::cli
