// What a run keeps from one leg to the next, and what it does if a part of that is gone or changed.

#include <nlohmann/json.hpp>

#include "md/run/run_fixture.hpp"
#include "quadrel/simulation.hpp"
#include "support/input_matchers.hpp"

namespace quadrel {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Contains;
using testing::crystal;
using testing::edited;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::two_stages;

class Legs : public testing::RunTest {
protected:
    /// Ends the run as a kill does, with no checkpoint of its own, once the file `name` is in its folder.
    void go_and_die_after(const std::string& name) {
        RunOptions dying = run_options;
        bool was_there = false;
        dying.should_stop = [&] {
            if (was_there) throw std::logic_error("killed");
            was_there = std::filesystem::exists(folder / ("run.out/" + name));
            return false;
        };
        EXPECT_THROW(run(run_file, options, dying), std::logic_error);
    }

    void remove_result(const std::string& name) { EXPECT_TRUE(std::filesystem::remove(folder / ("run.out/" + name))); }

    void expect_refusal_that_loses_nothing(const std::string& words) {
        const std::string frames = folder.read("run.out/trajectory.dcd");
        expect_refusal(words);
        EXPECT_TRUE(folder.read("run.out/trajectory.dcd") == frames);
    }

    /// Leaves a summary with the keys that release 0.1.0 wrote, and no lock file.
    void forget_the_legs_in(const std::string& name) {
        json summary = json::parse(folder.read("run.out/" + name));
        summary.erase("legs");
        summary.erase("for_resuming");
        folder.write("run.out/" + name, summary.dump());
        remove_result(".lock");
    }

    static std::vector<std::string> texts(const json& list) { return list; }

    /// Its minimisation ends with a warning, and its time step has a note.
    static std::string with_remarks(int steps) {
        return testing::water("tip3p", fmt::format(R"([[stage]]
minimize = {{ max_force = 1e-6, max_iterations = 2 }}
[[stage]]
steps = 0
dt = 0.1
[[stage]]
steps = {}
dt = 0.0005)",
                                                   steps));
    }
};

TEST_F(Legs, AStoppedRunWhoseCheckpointIsGoneNeedsOverwrite) {
    go_and_stop(3);
    remove_result("checkpoint.h5");
    expect_refusal_that_loses_nothing("checkpoint.h5 to go on from has gone");
    forget_the_legs_in("progress.json");
    expect_refusal_that_loses_nothing("--overwrite");
    remove_result("progress.json");
    expect_refusal_that_loses_nothing("--overwrite");
    run_options.overwrite = true;
    go();
    expect_the_bytes_of_one_run();
}

TEST_F(Legs, SoDoesAKilledOne) {
    folder.write("run.toml", crystal("[[stage]]\nsteps = 100000\ndt = 0.001\n"
                                     "[output]\ntrajectory_every = 4\ncheckpoint_every = 20"));
    go_and_die_after("checkpoint.h5");
    remove_result("checkpoint.h5");
    expect_refusal_that_loses_nothing("has gone");
}

TEST_F(Legs, SoDoesAFinishedOneThatHasLostItsSummaryToo) {
    go();
    remove_result("checkpoint.h5");
    remove_result("summary.json");
    expect_refusal_that_loses_nothing("has gone");
}

TEST_F(Legs, SoDoesOneThatRanForHoursWithoutCheckpoints) {
    go_and_die_after("thermo.csv");
    json progress = json::parse(folder.read("run.out/progress.json"));
    progress["speed"]["seconds"] = 7200;
    folder.write("run.out/progress.json", progress.dump());
    expect_refusal_that_loses_nothing("no checkpoint to go on from");
}

TEST_F(Legs, AnEditAnywhereInTheRowsIsRefused) {
    folder.write("run.toml", crystal(two_stages) + "[analysis]\nmsd.every = 2");
    go_and_stop(2);
    go_and_stop(6);
    for (const std::string name : {"thermo.csv", "msd.csv"}) {
        const std::string rows = folder.read("run.out/" + name);
        for (const std::size_t place : {std::size_t{0}, rows.size() / 2, rows.size() - 2}) {
            folder.write("run.out/" + name, std::string(rows).replace(place, 1, "#"));
            expect_refusal(name + " has been cut or changed");
        }
        folder.write("run.out/" + name, rows);
    }
    go();
    expect_the_bytes_of_one_run();

    folder.write("run.toml", edited(folder.read("run.toml"), "steps = 13", "steps = 14"));
    folder.write("run.out/thermo.csv", folder.read("run.out/thermo.csv").replace(0, 1, "S"));
    expect_refusal("thermo.csv has been cut or changed");
}

TEST_F(Legs, RowsThatStartedAnewAreCheckedFromThere) {
    go_and_stop(1);
    remove_result("thermo.csv");
    go_and_stop(2);
    go_and_stop(1);
    folder.write("run.out/thermo.csv", folder.read("run.out/thermo.csv").replace(0, 1, "S"));
    expect_refusal("thermo.csv has been cut or changed");
}

TEST_F(Legs, WarningsNotesDevicesAndPrecisionsOfEarlierLegsAreKept) {
    folder.write("run.toml", with_remarks(20));
    run_options.should_stop = [&] { return messages.find("the minimiser stopped") != std::string::npos; };
    go();
    run_options.should_stop = nullptr;
    options.device = "cpu";
    options.threads = 1;
    go();
    folder.write("run.toml", "# the notes move down a line\n" + with_remarks(30));
    options.threads = 2;
    const json summary = json::parse(go().summary);

    EXPECT_THAT(texts(summary["warnings"]), ElementsAre(HasSubstr("the minimiser stopped")));
    const std::vector<std::string> notes = summary["notes"];
    EXPECT_THAT(notes, Contains(HasSubstr("looks too long")).Times(1));
    EXPECT_THAT(notes, Contains("the precision was double and is now mixed"));
    EXPECT_THAT(notes, Contains(AllOf(HasSubstr("was 1 thread"), HasSubstr("is now 2 threads"))));

    std::vector<std::string> legs;
    for (const json& leg : summary["legs"]) {
        legs.push_back(json{leg["first_step"], leg["last_step"], leg["device"], leg["precision"]}.dump());
    }
    EXPECT_THAT(legs,
                ElementsAre(R"([0,8,"reference","double"])", R"([8,20,"cpu","mixed"])", R"([20,30,"cpu","mixed"])"));
}

TEST_F(Legs, AWarningOutlivesAKill) {
    folder.write("run.toml", with_remarks(100000));
    go_and_die_after("checkpoint.h5");
    go_and_stop();
    EXPECT_THAT(texts(json::parse(folder.read("run.out/progress.json"))["warnings"]),
                ElementsAre(HasSubstr("the minimiser stopped")));
}

TEST_F(Legs, ASummaryWithoutLegsGivesItsOwn) {
    folder.write("run.toml", with_remarks(10));
    go();
    forget_the_legs_in("summary.json");
    folder.write("run.toml", with_remarks(20));
    const json summary = json::parse(go().summary);
    EXPECT_THAT(texts(summary["warnings"]), ElementsAre(HasSubstr("the minimiser stopped")));
    EXPECT_EQ(summary["legs"][0]["last_step"], 10);
    expect_the_bytes_of_one_run();
}

TEST_F(Legs, ARunGoesOnWithoutItsRecord) {
    go_and_stop(2);
    folder.write("run.out/progress.json", "{");
    EXPECT_EQ(json::parse(go().summary)["legs"][0]["device"], "reference");
    expect_the_bytes_of_one_run();
}

TEST_F(Legs, ThePrecisionThatIsReportedIsTheOneInUse) {
    options.device = "cpu";
    const std::string liquid = crystal(two_stages);
    const std::string cluster = edited(liquid, "[system]", "[system]\nperiodic = [false, false, false]");
    EXPECT_EQ(Simulation(run_file, options).precision(), "mixed");
    EXPECT_THAT(messages, Not(HasSubstr("in place of mixed")));
    for (const std::string& text :
         {edited(liquid, "epsilon = 1.0", "epsilon = 1e-21"), edited(cluster, "cutoff = 2.5", "cutoff = 40")}) {
        std::filesystem::remove_all(folder / "run.out");
        messages.clear();
        folder.write("run.toml", text);
        EXPECT_EQ(json::parse(go().summary)["precision"], "double");
        EXPECT_THAT(messages, HasSubstr("double precision in place of mixed, since"));
        go();
        EXPECT_THAT(messages, HasSubstr("finished already"));

        Options in_double = options;
        in_double.precision = "double";
        EXPECT_EQ(Simulation(run_file, options).forces(), Simulation(run_file, in_double).forces());
    }
}

}  // namespace
}  // namespace quadrel
