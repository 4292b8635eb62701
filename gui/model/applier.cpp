#include "gui/model/applier.hpp"

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"

namespace spillway::gui {

Applier::Applier(Document& document, LiveBuild& live, Sweeper& sweeper)
    : document_(document), live_(live), sweeper_(sweeper) {
    connect(&sweeper, &Sweeper::results_replaced, this, &Applier::follow_results);
    connect(&sweeper, &Sweeper::sweep_finished, this, &Applier::measure);
}

void Applier::follow_results() {
    results_ = sweeper_.results();
    offer_ = results_ && !results_->is_recorded ? plain_offer(*results_) : std::nullopt;
    if (offer_) variant_ = results_->points[*best_point(*results_)].recipe.variant;
    emit changed();
}

void Applier::measure() {
    follow_results();
    if (!offer_ || results_->cancelled || !has_edits_to_try(*results_)) return emit settled();
    sweeper_.launch("Trying the edit",
                    [this, results = results_](CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                               const std::stop_token& stop) -> Result<Sweeper::Finish> {
                        SPILLWAY_LET(offer, measure_offer(pool, launcher, *results, gpu, stop));
                        return [this, offer] {
                            offer_ = offer;
                            emit changed();
                            emit settled();
                        };
                    });
}

const Offer* Applier::offer() const {
    return offer_ && !sweeper_.is_running() && results_->source.text == document_.source().text ? &*offer_ : nullptr;
}

std::string Applier::action() const {
    const Offer* now = offer();
    std::vector<std::string> parts;
    if (now != nullptr && now->best_edit() != nullptr) parts.push_back(to_string(now->best_edit()->edit));
    if (now != nullptr && now->block) parts.push_back("block " + to_string(*now->block));
    return parts.empty() ? "" : "Apply " + join(parts, " and ");
}

Result<> Applier::apply() {
    if (action().empty()) return bad_input("There is no measured change to apply. Sweep first.");
    const Offer kept = *offer();
    SPILLWAY_LET(text, edit_kernel(results_->source.text, kept.kernel,
                                   kept.best_edit() != nullptr ? kept.best_edit()->edit : KernelEdit{}));
    if (const auto& block = kept.block) {
        SPILLWAY_LET(experiment, document_.experiment());
        SPILLWAY_TRY(document_.edit_experiment({{deciding_key(experiment, variant_, "launch.block"),
                                                 split_list(replace_all(to_string(*block), "x", ",")), true}}));
    }
    offer_.reset();
    replace_text(document_.source_text(), text);
    live_.choose_recipe({.variant = variant_});  // a cap would override the attribute
    emit changed();
    return {};
}

}  // namespace spillway::gui
