// The host's own reads and writes. Pages that pending work may reach are protected when it is submitted. At a fault
// the work is finished, which shows the very bytes that it uses, and the protection shrinks to those.
#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "device/runtime.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

Footprint footprintOf(const HostAccess& access) {
    Footprint touched;
    touched.add(access.address, 1, access.writes != 0 ? Access::write : Access::read, {});
    return touched;
}

}  // namespace

void Runtime::guessGuards(Work& work, Bytes parameters) {
    constexpr size_t fewBuffers = 64;
    const auto guard = [&](const Buffer& buffer) {
        work.guards.push_back(pagesAround(buffer.address, buffer.size, PageAccess::none));
    };
    work.guardsAreGuessed = true;
    if (buffers_.shared().size() <= fewBuffers) {
        for (const uint64_t address : buffers_.shared()) guard(*buffers_.find(address));
        return;
    }
    for (uint64_t word = 0; parameters.size() >= sizeof word; parameters = parameters.subspan(sizeof word)) {
        std::memcpy(&word, parameters.data(), sizeof word);
        if (const Buffer* buffer = buffers_.find(word); buffer && buffers_.shared().contains(buffer->address))
            guard(*buffer);
    }
}

void Runtime::narrowGuards(Work& work) {
    constexpr size_t mostGuards = 1024;  // each costs the client a mapping
    if (!std::exchange(work.guardsAreGuessed, false)) return;
    work.guards.clear();
    for (const Access access : {Access::write, Access::atomic, Access::read})
        for (const Footprint::Range& range : work.footprint.coarseRanges(access)) {
            const Buffer* buffer = buffers_.find(range.address);
            if (buffer == nullptr || !buffers_.shared().contains(buffer->address) || work.guards.size() == mostGuards)
                continue;
            work.guards.push_back(pagesAround(range.address, range.size,
                                              access == Access::read ? PageAccess::readOnly : PageAccess::none));
        }
}

void Runtime::rebuildGuards() {
    guards_.clear();
    for (const WorkPtr& work : ordering_.pending())
        for (const Protection& guard : work->guards) guards_.add(guard);
}

void Runtime::explainCrash(const HostAccess& access) {
    const auto report = [&](FindingKind kind, std::string message, const char* hint, std::vector<Location> related) {
        related.insert(related.begin(), site());
        log_.incidents.add(log_.count, {kind, std::move(message), hint, std::move(related)});
    };
    const char* verb = access.writes != 0 ? "wrote" : "read";
    const Buffer* buffer = buffers_.near(access.address);
    if (staged_ && access.inLibrary != 0)
        return report(FindingKind::badCopy,
                      concat(staged_->function, " of ", counted(staged_->box.bytes(), "byte"), " crashed: it ", verb,
                             " host memory that the program does not have."),
                      "Is the host's buffer allocated, and is it as large as the copy?", {});
    if (buffer == nullptr) {
        log_.crashStack = message_.stack;
        return;
    }
    const auto offset = static_cast<int64_t>(access.address - buffer->address);
    if (offset == -int64_t{sizeof(size_t)} && access.inLibrary != 0)  // where the C library keeps a block's size
        return report(FindingKind::badFree, concat("free or delete was given ", describe(*buffer), '.'),
                      "Which function allocated this buffer, and which one is its partner?", {buffer->allocatedAt});
    const std::string what = concat("The host ", verb, " byte ", offset, " of ", describe(*buffer));
    if (!buffer->hostVisible())
        report(FindingKind::wrongAddressSpace, what + ", which only the device can reach.",
               "A pointer from cudaMalloc means nothing to the CPU. How does data get from one side to the other?",
               {buffer->allocatedAt});
    else if (buffer->freed())
        report(FindingKind::useAfterFree, what + ", which has been freed.",
               "Where is this buffer's last use, and where is it freed?", {buffer->freedAt});
    else
        report(FindingKind::outOfBounds, what + ", which is outside it.",
               "Was the buffer's size given in bytes, and which indices does this line reach?", {buffer->allocatedAt});
}

// A host that reads a kernel's flag is taken to be waiting for it, and has then waited for all that the flag follows.
void Runtime::heedSignals(const HostAccess& access) {
    if (access.writes != 0) return;
    const Footprint touched = footprintOf(access);
    const std::vector<WorkPtr> pending = ordering_.pending();
    std::vector<WorkPtr> seen;
    for (const WorkPtr& work : pending)
        if (touched.conflictWith(work->signals.flags))
            std::ranges::copy_if(pending, std::back_inserter(seen), [&](const WorkPtr& other) {
                return other == work ? work->signals.fenced : work->follows(*other);
            });
    retire(seen);
}

bool Runtime::findMissingSync(const HostAccess& access, const Buffer* buffer) {
    const Work* hostFunction =
        message_.origin == Origin::hostFunction && !hostFunctions_.empty() ? hostFunctions_.front().get() : nullptr;
    const Footprint touched = footprintOf(access);
    const std::vector<WorkPtr> pending = ordering_.pending();
    for (auto entry = pending.rbegin(); entry != pending.rend(); ++entry) {
        const Work& work = **entry;
        if (work.guards.empty() || (work.signalled && hostFunction == nullptr)) continue;
        if (hostFunction && (hostFunction->follows(work) || work.sequence > hostFunction->sequence)) continue;
        const auto conflict = touched.conflictWith(work.footprint);
        if (!conflict || touched.conflictWith(work.signals.flags)) continue;
        const std::string place = buffer
                                      ? concat("byte ", conflict->address - buffer->address, " of ", describe(*buffer))
                                      : "registered memory";
        Finding finding{
            .kind = FindingKind::missingSync,
            .message =
                concat("The host ", access.writes != 0 ? "wrote " : "read ", place, " while ", work.what,
                       " may still be ", conflict->theirs.access == Access::read ? "reading" : "writing", " it."),
            .hint = concat(work.kind == Work::Kind::kernel ? "A launch" : "That call",
                           " returns before its work is done. What makes the host wait for it before this line?"),
            .locations = {site(), work.site}};
        if (buffer != nullptr)
            finding.details = {{"array", describe(*buffer)},
                               {"byte", static_cast<int64_t>(conflict->address - buffer->address)}};
        log_.incidents.add(log_.count, std::move(finding));
        return true;
    }
    return false;
}

void Runtime::handle(const HostAccess& request) {
    const Protection pages = pagesAround(request.address, 1, PageAccess::all);
    Buffer* buffer = buffers_.find(pages.begin);
    const bool isShared = buffer != nullptr && buffer->hostVisible() && !buffer->freed();
    const bool isRegistered = registrationAt(request.address) != registrations_.end();
    if (!isShared && (!isRegistered || staged_)) return explainCrash(request);
    reply_.header.values[0] = static_cast<uint64_t>(Resume::proceed);

    // A host function runs while the worker is paused, and has the use of the buffer until it returns.
    if (message_.origin == Origin::hostFunction || request.impatient != 0) {
        worker_.settle();
        if (request.impatient == 0) findMissingSync(request, buffer);
        guards_.add(isShared ? pagesAround(buffer->address, buffer->size, PageAccess::all) : pages);
    } else {
        drain();
        heedSignals(request);
        const std::vector<WorkPtr> pending = ordering_.pending();
        if (findMissingSync(request, buffer)) {
            retire(ordering_.frontierOfDevice());  // as if the missing call had been there: one mistake, one finding
        } else {
            const bool narrows = std::ranges::any_of(pending, &Work::guardsAreGuessed);
            for (const WorkPtr& work : pending) narrowGuards(*work);
            if (narrows) rebuildGuards();
            const auto forbids = [&](const Protection& guard) {
                return guard.begin < pages.end && pages.begin < guard.end &&
                       (guard.access == PageAccess::none || request.writes != 0);
            };
            const auto sharesPage = [&](const WorkPtr& work) { return std::ranges::any_of(work->guards, forbids); };
            if (std::ranges::any_of(pending, sharesPage)) {
                // Innocent bytes beside guarded ones. Closing the page again after each access is slow, so it is
                // rationed.
                guards_.add(pages);
                if (request.canStep != 0 && singleStepsLeft_ > 0) {
                    --singleStepsLeft_;
                    reply_.header.values[0] = static_cast<uint64_t>(Resume::oneInstruction);
                }
            }
        }
    }
    if (isShared) offerMapping(*buffer);
    guards_.forget(pages);
}

void Runtime::handle(const StepDone& /*request*/) { guards_.enforce(); }

}  // namespace cudalab::device
