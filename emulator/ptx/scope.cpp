#include "ptx/scope.hpp"

#include <charconv>

namespace cudalab::ptx {

// No PTX name has a '#'. The second one keeps the scope's number apart from a register's.
Scope::Scope(uint32_t number) : suffix_(number == 0 ? "" : '#' + std::to_string(number) + '#') {}

std::string Scope::declare(const std::string& name, uint32_t vectorWidth) {
    hasVectors_ |= vectorWidth > 1;
    return widths_.emplace(name, vectorWidth).second ? name + suffix_ : "";
}

std::string Scope::declareRange(const std::string& prefix, uint32_t count) {
    return ranges_.emplace(prefix, count).second ? prefix + suffix_ : "";
}

bool Scope::renamesAnything() const { return hasVectors_ || (!suffix_.empty() && widths_.size() + ranges_.size() > 0); }

void Scope::rename(std::string& name) const {
    const std::string_view base = std::string_view(name).substr(0, name.find('.'));
    if (const auto found = widths_.find(base); found != widths_.end()) {
        const size_t colour = std::string_view("rgba").find(name.back());
        if (found->second > 1 && name.size() == base.size() + 2 && colour != std::string_view::npos) {
            name.back() = "xyzw"[colour];
        }
        name.insert(base.size(), suffix_);
        return;
    }
    const size_t digits = base.find_last_not_of("0123456789") + 1;
    const auto range = ranges_.find(base.substr(0, digits));
    if (range == ranges_.end()) return;
    uint32_t index = UINT32_MAX;
    std::from_chars(base.data() + digits, base.data() + base.size(), index);
    if (index < range->second) name.insert(digits, suffix_);
}

void Scope::rename(Operand& operand) const {
    for (Operand& element : operand.elements) rename(element);
    const auto whole = hasVectors_ && operand.kind == Operand::Kind::name ? widths_.find(operand.name) : widths_.end();
    if (!operand.name.empty()) rename(operand.name);
    if (whole == widths_.end() || whole->second == 1) return;
    for (uint32_t i = 0; i < whole->second; ++i) operand.elements.push_back({.name = component(operand.name, i)});
    operand.kind = Operand::Kind::vector;
    operand.name.clear();
}

std::string Scope::component(const std::string& vector, uint32_t index) { return vector + '.' + "xyzw"[index]; }

}  // namespace cudalab::ptx
