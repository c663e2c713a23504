#include <algorithm>

#include "md/io/pdb/writer.hpp"
#include "md/io/trajectory/psf_writer.hpp"
#include "md/io/trajectory/trajectory_writer.hpp"
#include "md/output/output_plan.hpp"
#include "md/output/reporter.hpp"

namespace quadrel::md {
namespace {

/// A trajectory that is being written.
class OpenTrajectory {
public:
    OpenTrajectory(std::filesystem::path folder, const TrajectoryPlan& plan, const System& system, FrameSpacing spacing,
                   std::uint64_t kept)
        : folder_(std::move(folder)),
          plan_(plan),
          maker_(system, plan.request->frames),
          writer_(
              open_trajectory(plan.request->trajectory_format, folder_ / plan.name(), maker_.system(), spacing, kept)),
          may_lack_topology_(plan.needs_topology()) {}

    [[nodiscard]] const TrajectoryPlan& plan() const { return plan_; }
    TrajectoryWriter& writer() { return *writer_; }

    void write(const Box& box, PositionSource unwrapped, std::int64_t step, double time) {
        PiecewiseFrame frame = maker_.arrange_pieces(box, std::move(unwrapped));
        frame.step = step;
        frame.time = time;
        if (std::exchange(may_lack_topology_, false)) write_topology(frame);
        writer_->write(frame);
    }

private:
    void write_topology(const PiecewiseFrame& frame) const {
        const std::filesystem::path psf = folder_ / (plan_.stem + ".psf");
        const std::filesystem::path pdb = folder_ / (plan_.stem + ".pdb");
        if (!exists(psf)) write_psf(psf, maker_.system());

        // GROMACS's tools and mdtraj read no XTC without a structure.
        const bool wants_pdb = suits_pdb(maker_.system()) || plan_.request->trajectory_format == TrajectoryFormat::xtc;
        if (wants_pdb && !exists(pdb)) write_pdb(pdb, maker_.system(), frame);
    }

    std::filesystem::path folder_;
    const TrajectoryPlan& plan_;
    FrameMaker maker_;
    std::unique_ptr<TrajectoryWriter> writer_;
    bool may_lack_topology_;
};

/// Writes the frames of all trajectories of a run. Stages follow one another, so only one file is open at a time, and a
/// file is made only with its first frame.
class TrajectoryReporter final : public Reporter {
public:
    TrajectoryReporter(const ResultsFolder& folder, const RunSpec& spec, std::int64_t step, const Records& records)
        : folder_(folder.path()), system_(spec.system), plans_(plan_trajectories(spec, records)) {
        for (const TrajectoryPlan& plan : plans_) {
            if (records.bytes_of(plan.name()) == 0 || !may_grow(plan, step)) continue;
            marks_[plan.name()] = records.files.at(plan.name());
            open(plan, {});  // which cuts off the frames after the checkpoint
        }
    }

    [[nodiscard]] std::int64_t next_step(std::int64_t step) const override {
        std::int64_t next = never;
        for (const TrajectoryPlan& plan : plans_) next = std::min(next, next_output_step(plan.spans, step));
        return next;
    }

    [[nodiscard]] bool records_step_zero() const override {
        return std::ranges::any_of(plans_, &TrajectoryPlan::has_step_zero);
    }

    void record(Stepper& stepper) override {
        const std::int64_t step = stepper.step();
        const TrajectoryPlan& plan = *std::ranges::find_if(plans_, [&](const TrajectoryPlan& each) {
            return step == 0 ? each.has_step_zero : next_output_step(each.spans, step - 1) == step;
        });
        const auto span = std::ranges::lower_bound(plan.spans, step, {}, &OutputSpan::end_step);
        const FrameSpacing spacing{plan.request->trajectory_every, span != plan.spans.end() ? span->dt : 0,
                                   stepper.schedule().time_at(step)};
        last_recorded_ = &plan;
        const HeldPositions positions = stepper.engine().hold_positions();
        write_held(positions.claim, worker_, [this, &plan, spacing, step, box = stepper.box(), positions] {
            if (!open_ || &open_->plan() != &plan) open(plan, spacing);
            open_->write(box, positions.read, step, spacing.first_time);
        });
    }

    void bring_forward(std::int64_t step, std::int64_t saved) override {
        worker_.wait();
        for (TrajectoryPlan& plan : plans_) md::bring_forward(plan.spans, step, saved);
    }

    /// A trajectory takes what it needs with its first frame of this leg, except that XYZ names the atoms in each.
    [[nodiscard]] bool will_read_input(std::int64_t step) const override {
        return std::ranges::any_of(plans_, [&](const TrajectoryPlan& plan) {
            return next_output_step(plan.spans, step) != never &&
                   (&plan != last_recorded_ || plan.request->trajectory_format == TrajectoryFormat::xyz);
        });
    }

    void check() override { worker_.check(); }
    void wait() override { worker_.wait(); }

    void note_in(Records& records) override {
        worker_.wait();
        if (open_) marks_[open_->plan().name()] = open_->writer().mark();
        for (const auto& [name, mark] : marks_) records.files[name] = mark;
    }

    void finish(Stepper& /*stepper*/) override {
        worker_.wait();
        close();
    }

private:
    void open(const TrajectoryPlan& plan, FrameSpacing spacing) {
        close();
        open_.emplace(folder_, plan, system_, spacing, marks_[plan.name()].bytes);
    }

    void close() {
        if (!open_) return;
        marks_[open_->plan().name()] = open_->writer().mark();
        open_->writer().close();
        open_.reset();
    }

    std::filesystem::path folder_;
    const System& system_;
    std::vector<TrajectoryPlan> plans_;
    const TrajectoryPlan* last_recorded_ = nullptr;

    // These belong to the worker while it has jobs.
    std::map<std::string, FileMark> marks_;
    std::optional<OpenTrajectory> open_;

    BackgroundWorker worker_{most_pending_frames};  ///< last, so that it finishes before the rest is destroyed
};

}  // namespace

std::unique_ptr<Reporter> make_trajectory_reporter(const ResultsFolder& folder, const RunSpec& spec,
                                                   const Stepper& stepper, const Records& records) {
    return std::make_unique<TrajectoryReporter>(folder, spec, stepper.step(), records);
}

}  // namespace quadrel::md
