#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/lowering.hpp"
#include "isa/glue.hpp"

namespace cudalab {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Space;
using ptx::Type;

std::vector<ptx::Operand> elementsOf(const ptx::Operand& operand) {
    return operand.kind == Kind::vector ? operand.elements : std::vector{operand};
}

Site siteOf(const ptx::Statement& statement, Access access, size_t elements) {
    const Type type = typeOf(statement);
    const size_t bytes = ptx::bytesOf(type) * elements;
    if (bytes > 16 || !std::has_single_bit(bytes))
        throw Unsupported(concat("the PTX instruction ", statement.opcode()));
    const bool isVolatile = statement.has("volatile");
    return {.space = spaceOf(statement),
            .access = access,
            .elementBytes = static_cast<uint8_t>(ptx::bytesOf(type)),
            .bytes = static_cast<uint8_t>(bytes),
            .isSigned = ptx::isSigned(type),
            .strong = access == Access::atomic || isVolatile || statement.has("relaxed") || statement.has("acquire") ||
                      statement.has("release"),
            .isVolatile = isVolatile,
            .readOnly = statement.has("nc")};
}

bool releases(const ptx::Statement& statement) { return statement.has("release") || statement.has("acq_rel"); }

// nvcc takes the address of each variable on the stack as `add %r, %SP, offset`.
bool isFrameOffset(const ptx::Statement& statement) {
    return statement.mnemonic == "add" && statement.operands.size() == 3 &&
           statement.operands[2].kind == Kind::integer &&
           (statement.operands[1].name == "%SP" || statement.operands[1].name == "%SPL");
}

}  // namespace

void Lowering::findLocalObjects() {
    if (depot_ == nullptr) return;
    for (const Statement& statement : symbol_.function->body)
        if (isFrameOffset(statement) && static_cast<uint64_t>(statement.operands[2].value) < depot_->variable->bytes)
            objectStarts_.push_back(statement.operands[2].value);
    objectStarts_.push_back(depot_->variable->bytes);
    std::ranges::sort(objectStarts_);
}

bool Lowering::offsetsFrame(const Statement& statement) {
    if (depot_ == nullptr || !isFrameOffset(statement)) return false;
    const auto start = static_cast<uint64_t>(statement.operands[2].value);
    const auto end = std::ranges::upper_bound(objectStarts_, start);
    if (end == objectStarts_.end()) return false;
    // An object reaches to the next one, unless the debug information tells it from its padding.
    LocalObject object{static_cast<uint32_t>(depot_->offset + start), static_cast<uint32_t>(*end - start)};
    const auto& described = symbol_.unit->syntax.stackVariables;
    if (const auto variables = described.find(depot_->variable->name); variables != described.end())
        for (const ptx::StackVariable& variable : variables->second)
            if (variable.offset == start && variable.bytes != 0 && variable.bytes <= *end - start)
                object = {object.start, static_cast<uint32_t>(variable.bytes), variable.name};
    copy(write(statement.operands[0], Type::u64), localAddress(object));
    return true;
}

void Lowering::loadOrStore(const Statement& statement) {
    const bool stores = statement.mnemonic == "st";
    const Operand& address = operandAt(statement, stores ? 0 : 1);
    const std::vector<Operand> elements = elementsOf(operandAt(statement, stores ? 1 : 0));
    const Site site = siteOf(statement, stores ? Access::write : Access::read, elements.size());
    const Type type = typeOf(statement);
    Values values;
    for (const Operand& element : elements)
        std::ranges::copy(stores ? read(element, type) : write(element, type), std::back_inserter(values));
    if (site.space == Space::param && accessParameter(site, address, values)) return;
    if (releases(statement)) fence(statement);
    if (stores)
        access(statement.has("async") ? Effect::asyncStore : Effect::store, site, address, {}, values);
    else
        access(Effect::load, site, address, values, {});
}

// A named parameter is a constant of the launch or a set of registers. False for an access through a pointer.
bool Lowering::accessParameter(const Site& site, const Operand& address, const Values& values) {
    Name* name = lookUp(address.name);
    if (name == nullptr || name->variable->space != Space::param) return false;
    const uint32_t bytes = site.rowBytes();
    const uint64_t size = name->kernelParameter ? name->variable->bytes : name->rows.size() * 4;
    if (address.value < 0 || static_cast<uint64_t>(address.value) + site.bytes > size || address.value % bytes != 0 ||
        (name->kernelParameter && site.access == Access::write))
        throw Malformed(concat("a bad access to the parameter ", address.name));
    auto offset = static_cast<uint32_t>(address.value);
    for (const Value value : values) {
        const uint32_t field = glue::field(offset % 4, bytes, site.isSigned);
        if (name->kernelParameter) {
            copy({value}, {tables_.constant({Constant::Source::parameter, name->offset + offset,
                                             static_cast<uint8_t>(bytes), site.isSigned && bytes < 4})});
        } else if (const Value row = name->rows[offset / 4]; site.access == Access::read) {
            copy({value}, {bytes == 4 ? row : compute(glue::extract, {row}, field, Flow::move)});
        } else {
            const Value rest = name->started[offset / 4] ? row : tables_.literal(0);
            copy({row}, {bytes == 4 ? value : compute(glue::insert, {rest, value}, field, Flow::pack)});
            name->started[offset / 4] = true;
        }
        offset += bytes;
    }
    return true;
}

void Lowering::access(Effect effect, Site site, const Operand& address, Values outputs, const Values& inputs) {
    if (address.kind != Kind::address) throw Malformed("an address in brackets was expected");
    Values operands = address.name.empty() ? literal64(0) : read({.name = address.name}, Type::u64);
    if (site.space == Space::shared)
        operands[1] = tables_.literal(address::highWord(address::tagged(address::Tag::shared)));
    std::ranges::copy(inputs, std::back_inserter(operands));
    site.offset = address.value;
    site.machineBytes = effect == Effect::asyncStore ? 0 : site.bytes;  // those take another way into shared memory
    site.line = line_;
    site.inLibrary = inLibrary_;
    site.expanded = expansionDepth_ != 0;
    tables_.program.sites.push_back(site);
    emit(effect, std::move(outputs), std::move(operands), tables_.program.sites.size() - 1);
}

void Lowering::atomic(const Statement& statement) {
    const size_t first = statement.mnemonic == "atom" ? 1 : 0;
    const Type type = typeOf(statement);
    Site site = siteOf(statement, Access::atomic, 1);
    site.update = {isa::selectAtomic(statement, false), isa::selectAtomic(statement, true)};
    site.floating = ptx::isFloat(type);
    site.blockScope = statement.has("cta");
    site.exchanges = statement.has("exch");
    tables_.program.addressesHost |= statement.has("sys");
    if (site.update[0] == nullptr || site.bytes > 8)
        throw Unsupported(concat("the PTX instruction ", statement.opcode()));
    const bool compares = statement.has("cas");
    Values inputs = read(operandAt(statement, first + (compares ? 2 : 1)), type);
    std::ranges::copy(read(operandAt(statement, first + 1), type), std::back_inserter(inputs));
    if (releases(statement)) fence(statement);
    access(Effect::atomic, site, operandAt(statement, first),
           first == 1 ? write(statement.operands[0], type) : fresh(rowsOf(type)), inputs);
}

void Lowering::fence(const Statement& statement) {
    tables_.program.addressesHost |= statement.has("sys");
    emit(Effect::fence, {}, {}, statement.has("cta") ? 1 : 0);
}

// expandSynchronising has already rewritten the forms with a source size.
void Lowering::asyncCopy(const Statement& statement) {
    if (statement.has("commit_group") || statement.has("wait_all")) emit(Effect::asyncCommit, {}, {});
    if (statement.has("wait_all")) return emit(Effect::asyncWait, {}, {}, 0);
    if (statement.has("wait_group")) return emit(Effect::asyncWait, {}, {}, operandAt(statement, 0).value);
    if (statement.has("commit_group")) return;
    const int64_t bytes = operandAt(statement, 2).value;
    if (!statement.has("global") || statement.has("bulk") || (bytes != 4 && bytes != 8 && bytes != 16))
        throw Unsupported(concat("the PTX instruction ", statement.opcode()));
    Site site{.space = Space::global, .bytes = static_cast<uint8_t>(bytes)};
    const Values values = fresh(site.rowCount());
    access(Effect::load, site, statement.operands[1], values, {});
    site.space = Space::shared;
    site.access = Access::write;
    access(Effect::asyncStore, site, statement.operands[0], {}, values);
}

}  // namespace cudalab
