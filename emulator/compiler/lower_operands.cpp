#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "base/spec.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/lowering.hpp"
#include "isa/glue.hpp"

namespace cudalab {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Space;
using ptx::Type;

uint64_t immediateBits(const ptx::Operand& operand, Type type) {
    const auto bits = static_cast<uint64_t>(operand.value);
    if (type == Type::pred) return truth((bits != 0) != operand.negated);
    if (operand.kind == Kind::float64 && type == Type::f32)
        return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
    if (operand.kind == Kind::float32 && type == Type::f64)
        return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
    return bits;
}

}  // namespace

ir::Values Lowering::fresh(size_t count) {
    constexpr size_t mostRegisters = 1 << 22;
    if (count > mostRegisters - function_.registers) throw Malformed("a function has more than 4,194,304 registers");
    Values values;
    while (values.size() < count) values.push_back({RowRef::frame, function_.registers++});
    return values;
}

uint32_t Lowering::reserveStack(uint64_t bytes, uint32_t alignment) {
    const uint64_t unit = std::max(alignment, 16U);
    const uint64_t start = roundUp<uint64_t>(function_.stackBytes, unit);
    if (bytes > address::Local::mostBytes || start + bytes > address::Local::mostBytes)
        throw Malformed("a function has 512 KiB or more of local variables");
    function_.stackBytes = roundUp(start + bytes, 16);
    return start;
}

void Lowering::declare(const ptx::Variable& variable) {
    if (variable.space == Space::global || variable.space == Space::constant) return;
    if (variable.registers != 0) {
        registerSets_[variable.name] = &variable;
        // An expansion may declare the set again, with another type.
        for (uint32_t index = 0; !expansions_.empty() && index < variable.registers; ++index)
            names_.erase(concat(variable.name, index));
        return;
    }
    if (variable.space == Space::shared) tables_.sharedAddress(variable);  // ptxas lays them out in this order
    Name name{.variable = &variable};
    if (variable.space == Space::reg) name.rows = fresh(rowsOf(variable.type));
    if (variable.space == Space::param) name.rows = fresh((variable.bytes + 3) / 4);
    if (variable.space == Space::local) name.offset = reserveStack(variable.bytes, variable.alignment);
    name.started.resize(name.rows.size());
    const Name& declared = names_[variable.name] = std::move(name);
    if (variable.space == Space::local && variable.name.starts_with("__local_depot")) depot_ = &declared;
}

Lowering::Name* Lowering::lookUp(const std::string& name) {
    if (const auto known = names_.find(name); known != names_.end()) return &known->second;
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    const auto set = registerSets_.find(name.substr(0, digits));
    if (set == registerSets_.end() || digits == name.size()) return nullptr;
    return &(names_[name] = {.variable = set->second, .rows = fresh(rowsOf(set->second->type))});
}

bool Lowering::isPredicate(const Statement& statement, size_t operand) {
    const Name* name = operand < statement.operands.size() ? lookUp(statement.operands[operand].name) : nullptr;
    return name != nullptr && name->variable->type == Type::pred;
}

ir::Values Lowering::literal64(uint64_t value) {
    return {tables_.literal(static_cast<uint32_t>(value)), tables_.literal(address::highWord(value))};
}

ir::Values Lowering::read(const Operand& operand, Type type) {
    Values values;
    if (operand.kind == Kind::name)
        values = readName(operand);
    else if (operand.kind <= Kind::float64)
        values = literal64(immediateBits(operand, type));
    else
        throw Malformed("a scalar operand was expected");
    values.resize(rowsOf(type), tables_.literal(0));
    return values;
}

ir::Values Lowering::readName(const Operand& operand) {
    Name* name = lookUp(operand.name);
    if (name != nullptr && name->variable->space == Space::reg) {
        if (operand.negated) return {compute(glue::invert, {name->rows[0]}, 0, Flow::compute)};
        return operand.value == 0 ? name->rows
                                  : Values{compute(glue::addMode, {name->rows[0]}, operand.value, Flow::compute)};
    }
    if (name != nullptr && name->variable->space != Space::shared) {
        Values address = addressOf(*name);
        if (operand.value != 0) address[0] = compute(glue::addMode, {address[0]}, operand.value, Flow::compute);
        return address;
    }
    if (name != nullptr) return literal64(tables_.sharedAddress(*name->variable) + operand.value);
    if (operand.name.starts_with('%')) return specialRegister(operand.name);
    const Linker::Symbol* symbol = tables_.linker.find(operand.name, symbol_.unit);
    if (symbol == nullptr) throw Malformed(concat("the name ", operand.name, " is not declared"));
    if (symbol->variable != nullptr && symbol->variable->space == Space::shared)
        return literal64(tables_.sharedAddress(*symbol->variable) + operand.value);
    if (symbol->address == 0) throw Unsupported(concat("the external variable ", operand.name));
    const uint64_t address = symbol->address + operand.value;
    return {tables_.literal(static_cast<uint32_t>(address)),
            tables_.constant({Constant::Source::addressHigh, address})};
}

ir::Values Lowering::specialRegister(const std::string& name) {
    using Source = Constant::Source;
    static const std::map<std::string, Special> perWarp{
        {"%tid.x", tidX},     {"%tid.y", tidY},     {"%tid.z", tidZ},    {"%ctaid.x", blockX},
        {"%ctaid.y", blockY}, {"%ctaid.z", blockZ}, {"%warpid", warpId}, {"%smid", multiprocessorId}};
    static const std::map<std::string, Constant> perLaunch{
        {"%ntid.x", {Source::blockDim, 0}},
        {"%ntid.y", {Source::blockDim, 1}},
        {"%ntid.z", {Source::blockDim, 2}},
        {"%nctaid.x", {Source::gridDim, 0}},
        {"%nctaid.y", {Source::gridDim, 1}},
        {"%nctaid.z", {Source::gridDim, 2}},
        {"%laneid", {Source::laneId}},
        {"%lanemask_lt", {Source::laneMask, 0b001}},
        {"%lanemask_le", {Source::laneMask, 0b011}},
        {"%lanemask_eq", {Source::laneMask, 0b010}},
        {"%lanemask_ge", {Source::laneMask, 0b110}},
        {"%lanemask_gt", {Source::laneMask, 0b100}},
        {"%dynamic_smem_size", {Source::dynamicShared}},
        {"%envreg1", {Source::gridWorkspace, 1}},
        {"%envreg2", {Source::gridWorkspace, 0}},
        {"%gridid", {Source::literal, 1}},
        {"%nsmid", {Source::literal, spec::multiprocessors}},
        {"%nwarpid", {Source::literal, spec::threadsPerMultiprocessor / laneCount}}};
    if (const auto entry = perWarp.find(name); entry != perWarp.end()) return {{RowRef::special, entry->second}};
    if (const auto entry = perLaunch.find(name); entry != perLaunch.end()) return {tables_.constant(entry->second)};
    // Cooperative groups of several warps keep their barriers and partial results in memory that the driver reserves.
    static const ptx::Variable groupScratch{.name = "scratch", .space = Space::shared, .alignment = 16, .bytes = 288};
    if (name == "%reserved_smem_offset_1") return literal64(tables_.sharedAddress(groupScratch));
    if (!name.starts_with("%clock") && !name.starts_with("%globaltimer"))
        throw Unsupported(concat("the register ", name));
    const Values time = fresh(2);
    emit(Effect::clock, time, {});
    return name.ends_with("_hi") ? Values{time[1]} : time;
}

ir::Values Lowering::localAddress(const LocalObject& object) {
    std::vector<LocalObject>& objects = tables_.program.localObjects;
    const auto [entry, added] = objectNumbers_.try_emplace({object.start, object.size}, objects.size());
    if (added) objects.push_back(object);
    Values address = fresh(2);
    emit(Effect::localAddress, address, {}, entry->second);
    return address;
}

ir::Values Lowering::addressOf(Name& name) {
    if (name.kernelParameter) return literal64(address::firstParameter + name.offset);
    if (name.variable->space == Space::local)
        return localAddress({name.offset, static_cast<uint32_t>(name.variable->bytes)});
    // A function's parameter lives in registers, so its address is that of a copy on the stack.
    const auto bytes = static_cast<uint32_t>(name.rows.size() * 4);
    Values address = localAddress({reserveStack(bytes, name.variable->alignment), bytes});
    for (uint32_t row = 0; row < name.rows.size(); ++row) {
        emit(Effect::store, {}, {address[0], address[1], name.rows[row]}, tables_.program.sites.size());
        tables_.program.sites.push_back(
            {.space = Space::local, .access = Access::write, .offset = int64_t{row} * 4, .line = line_});
    }
    return address;
}

ir::Values Lowering::write(const Operand& operand, Type type) {
    const size_t rows = rowsOf(type);
    if (operand.kind == Kind::name && operand.name == "_") return fresh(rows);
    const Name* name = operand.kind == Kind::name ? lookUp(operand.name) : nullptr;
    if (name == nullptr || name->variable->space != Space::reg || name->rows.size() < rows)
        throw Malformed(concat("a register of ", ptx::bytesOf(type), " bytes was expected, not '", operand.name, "'"));
    if (name->rows.size() > rows) extensions_.emplace_back(name->rows, ptx::isSigned(type));
    return {name->rows.begin(), name->rows.begin() + static_cast<ptrdiff_t>(rows)};
}

void Lowering::finishWrites() {
    for (const auto& [rows, isSigned] : std::exchange(extensions_, {}))
        copy({rows[1]}, {isSigned ? compute(glue::signOf, {rows[0]}, 0, Flow::move) : tables_.literal(0)});
}

}  // namespace cudalab
