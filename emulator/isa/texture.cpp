// tex and tld4, as loads of a TextureDescriptor and of the texels around a point.
// Our own "texel" instructions do the arithmetic.
#include "base/texture.hpp"

#include "base/text.hpp"
#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

using Addressing = TextureDescriptor::Addressing;
using Sampling = TextureDescriptor::Sampling;
using TexelFormat = TextureDescriptor::Format;

constexpr uint32_t outside = ~0U;
constexpr uint32_t wholeCoordinate = Mode::own(0);

// The position along an axis in 256ths of a texel, which is all that the hardware keeps.
int64_t positionOf(Mode mode, uint32_t coordinate, uint32_t extent, Sampling sampling) {
    if (mode.has(wholeCoordinate)) return int64_t{static_cast<int32_t>(coordinate)} * 256;
    double x = std::bit_cast<float>(coordinate);
    if (sampling.normalizedCoordinates != 0) x *= extent;
    x = std::isnan(x) ? 0 : std::fmin(std::fmax(x, -0x1p50), 0x1p50);
    return static_cast<int64_t>(std::floor(sampling.linearFilter != 0 ? (x - 0.5) * 256 + 0.5 : x * 256));
}

// Only normalised coordinates repeat.
Addressing addressingOf(Sampling sampling, uint32_t axis) {
    const Addressing asked = sampling.addressing[axis % 3];
    return asked == Addressing::border || sampling.normalizedCoordinates != 0 ? asked : Addressing::clamp;
}

// The first or second texel along an axis.
uint32_t texelIndex(Mode mode, uint32_t coordinate, uint32_t extent, uint32_t samplingBits, uint32_t axis,
                    uint32_t second) {
    const auto sampling = std::bit_cast<Sampling>(samplingBits);
    const Addressing addressing = addressingOf(sampling, axis);
    const int64_t index = (positionOf(mode, coordinate, extent, sampling) >> 8) + second;
    const int64_t size = extent;
    if (index >= 0 && index < size) return index;
    if (addressing == Addressing::border || size == 0) return outside;
    if (addressing == Addressing::clamp) return index < 0 ? 0 : size - 1;
    const int64_t period = addressing == Addressing::wrap ? size : 2 * size;
    const int64_t phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

// Splits a weight, in 256ths, between the two ends of an axis. One end's part is rounded, and the other has the rest.
uint32_t texelShare(Mode mode, uint32_t weight, uint32_t coordinate, uint32_t extent, uint32_t samplingBits,
                    uint32_t axis, uint32_t corner) {
    const auto sampling = std::bit_cast<Sampling>(samplingBits);
    const int64_t position = positionOf(mode, coordinate, extent, sampling);
    const bool clamped =
        addressingOf(sampling, axis) == Addressing::clamp && (position < 0 || position >> 8 >= int64_t{extent} - 1);
    const uint32_t fraction = clamped ? 0 : position & 255;
    const uint32_t end = corner >> axis % 3 & 1;
    const uint32_t roundedEnd = axis == 1 ? corner & 1 : 1;
    const uint32_t rounded = (weight * (roundedEnd != 0 ? fraction : 256 - fraction) + 128) / 256;
    return end == roundedEnd ? rounded : weight - rounded;
}

Predicate isFiltered(uint32_t sampling) {
    return Predicate{truth(std::bit_cast<Sampling>(sampling).linearFilter != 0)};
}

uint32_t withFilter(uint32_t samplingBits) {
    auto sampling = std::bit_cast<Sampling>(samplingBits);
    sampling.linearFilter = 1;
    return std::bit_cast<uint32_t>(sampling);
}

uint32_t texelBytes(uint32_t formatBits) {
    const auto format = std::bit_cast<TexelFormat>(formatBits);
    return format.channels * format.channelBytes;
}

uint32_t channelOf(uint32_t word0, uint32_t word1, uint32_t word2, uint32_t word3, uint32_t formatBits,
                   uint32_t channel) {
    const auto format = std::bit_cast<TexelFormat>(formatBits);
    const uint32_t width = 8U * format.channelBytes;
    if (channel >= format.channels || width == 0 || width > 32) return 0;
    const uint32_t bits = std::array{word0, word1, word2, word3}[channel * width / 32 % 4] >> channel * width % 32;
    if (format.kind == TextureDescriptor::Kind::floating)
        return width == 16 ? std::bit_cast<uint32_t>(decodeHalf(Type::f16, {}, bits)) : bits;
    const bool isSigned = format.kind == TextureDescriptor::Kind::signedInteger;
    const auto value = static_cast<int64_t>(extended(bits, width, isSigned));
    if (format.readsNormalized == 0) return value;
    const auto most = static_cast<float>((int64_t{1} << (isSigned ? width - 1 : width)) - 1);
    return std::bit_cast<uint32_t>(std::fmax(static_cast<float>(value) / most, -1.0F));
}

// Normalised integers are filtered as 16-bit ones. This is how many steps make 1, or 0 for floats.
double stepsOf(uint32_t formatBits) {
    const auto format = std::bit_cast<TexelFormat>(formatBits);
    if (format.kind == TextureDescriptor::Kind::floating) return 0;
    return format.kind == TextureDescriptor::Kind::signedInteger ? 32767 : 65535;
}

double blend(double sum, uint32_t weight, float value, uint32_t format) {
    const double steps = stepsOf(format);
    return weight == 0 ? sum : sum + weight / 256.0 * (steps == 0 ? value : std::rint(value * steps));
}

float blended(double sum, uint32_t format) {
    const double steps = stepsOf(format);
    return static_cast<float>(steps == 0 ? sum : std::floor(sum + 0.5) / steps);
}

class Sampler {
public:
    Sampler(std::vector<std::string> coordinates, bool whole)
        : coordinates_(std::move(coordinates)), axes_(coordinates_.size()), whole_(whole) {}

    void open(const std::string& object, const std::string& layer) {
        add(".reg .b32 %texLow, %texHigh, %texRow, %texFormat, %texExtent<3>, %texSampling, %texBorder<4>");
        add(".reg .b32 %texBytes, %texIndex<3>, %texWord<4>, %texValue<4>; .reg .b64 %texBase, %texAt");
        add(".reg .b32 %texWeight; .reg .f64 %texSum<4>; .reg .pred %texTest");
        add("ld.global.nc.v4.b32 {%texLow, %texHigh, %texRow, %texFormat}, [", object, "]");
        add("ld.global.nc.v4.b32 {%texExtent0, %texExtent1, %texExtent2, %texSampling}, [", object, "+16]");
        add("ld.global.nc.v4.b32 {%texBorder0, %texBorder1, %texBorder2, %texBorder3}, [", object, "+32]");
        add("mov.b64 %texBase, {%texLow, %texHigh}; texel.bytes %texBytes, %texFormat");
        add("mov.b32 %texIndex1, 0; sub.u32 %texIndex2, %texExtent2, 1; min.u32 %texIndex2, %texIndex2, ", layer);
    }

    std::string sample(const std::vector<ptx::Operand>& results) {
        fetch(0);
        if (!whole_) filter();
        for (size_t channel = 0; channel < 4; ++channel)
            add("mov.b32 ", textOf(results[channel]), ", %texValue", channel);
        return text_;
    }

    // One channel of the four texels that a filter would blend, anticlockwise from the lower left.
    std::string gather(const std::vector<ptx::Operand>& results, uint32_t channel) {
        add(".reg .b32 %texCorner<4>; texel.gathering %texSampling, %texSampling");
        for (uint32_t corner = 0; corner < 4; ++corner) {
            fetch(corner);
            add("mov.b32 %texCorner", corner, ", %texValue", channel);
        }
        for (size_t at = 0; at < 4; ++at) add("mov.b32 ", textOf(results[at]), ", %texCorner", "2310"[at]);
        return text_;
    }

private:
    template <class... Parts>
    void add(const Parts&... parts) {
        text_ += concat(parts..., ";\n");
    }

    // Leaves one corner's texel in %texValue. Bit i of `corner` says which end of axis i.
    void fetch(uint32_t corner) {
        for (uint32_t channel = 0; channel < 4; ++channel)
            add("mov.b32 %texValue", channel, ", %texBorder", channel, "; mov.b32 %texWord", channel, ", 0");
        for (uint32_t axis = 0; axis < axes_; ++axis) {
            add("texel.index", whole_ ? ".s32" : "", " %texIndex", axis, ", ", coordinates_[axis], ", %texExtent", axis,
                ", %texSampling, ", axis, ", ", corner >> axis & 1);
            add("setp.eq.u32 %texTest, %texIndex", axis, ", ", outside, "; @%texTest bra FETCHED", corner);
        }
        add("mad.lo.u32 %texLow, %texIndex2, %texExtent1, %texIndex1; mad.wide.u32 %texAt, %texLow, %texRow, %texBase");
        add("mad.wide.u32 %texAt, %texIndex0, %texBytes, %texAt");
        constexpr std::array loads{"u8 %texWord0", "u16 %texWord0", "u32 %texWord0", "v2.u32 {%texWord0, %texWord1}",
                                   "v4.u32 {%texWord0, %texWord1, %texWord2, %texWord3}"};
        for (uint32_t size = 0; size < loads.size(); ++size)
            add("setp.eq.u32 %texTest, %texBytes, ", 1U << size, "; @%texTest ld.global.nc.", loads[size],
                ", [%texAt]");
        for (uint32_t channel = 0; channel < 4; ++channel)
            add("texel.channel %texValue", channel, ", %texWord0, %texWord1, %texWord2, %texWord3, %texFormat, ",
                channel);
        text_ += concat("FETCHED", corner, ":\n");
    }

    void filter() {
        add("texel.filtered %texTest, %texSampling; @!%texTest bra SAMPLED");
        for (uint32_t channel = 0; channel < 4; ++channel) add("mov.f64 %texSum", channel, ", 0.0");
        for (uint32_t corner = 0; corner < 1U << axes_; ++corner) {
            if (corner > 0) fetch(corner);
            add("mov.b32 %texWeight, 256");
            for (const uint32_t axis : {2, 0, 1}) {
                if (axis >= axes_) continue;
                add("texel.share %texWeight, %texWeight, ", coordinates_[axis], ", %texExtent", axis,
                    ", %texSampling, ", axis, ", ", corner);
            }
            for (uint32_t channel = 0; channel < 4; ++channel)
                add("texel.blend %texSum", channel, ", %texSum", channel, ", %texWeight, %texValue", channel,
                    ", %texFormat");
        }
        for (uint32_t channel = 0; channel < 4; ++channel)
            add("texel.blended %texValue", channel, ", %texSum", channel, ", %texFormat");
        text_ += "SAMPLED:\n";
    }

    std::vector<std::string> coordinates_;
    uint32_t axes_;
    bool whole_;
    std::string text_;
};

}  // namespace

Form selectTextureStep(Decoder& decoder) {
    if (!decoder.is("texel")) return {};
    // The texture unit does all this beside the loads.
    decoder.cost(Unit::special, 0);
    decoder.takeFlag("s32", wholeCoordinate);
    const auto step =
        decoder.takeOneOf({"index", "share", "filtered", "bytes", "channel", "blend", "blended", "gathering"});
    constexpr std::array forms{byLane<texelIndex>, byLane<texelShare>, byLane<isFiltered>, byLane<texelBytes>,
                               byLane<channelOf>,  byLane<blend>,      byLane<blended>,    byLane<withFilter>};
    return step ? forms[*step] : Form{};
}

std::optional<std::string> expandTexture(Decoder& decoder) {
    // A texture has one level here, so any level of detail reads that.
    const size_t operandCount = decoder.take("level") ? 3 : 2;
    const auto geometry = decoder.takeOneOf({"1d", "2d", "3d", "a1d", "a2d"});
    const auto gathered = decoder.is("tld4") ? decoder.takeOneOf({"r", "g", "b", "a"}) : std::nullopt;
    if (decoder.is("tld4") && (!gathered || geometry != 1)) return std::nullopt;
    const Type result = decoder.takeType();
    const Type coordinate = decoder.takeType();
    const auto& operands = decoder.statement().operands;
    if (!geometry || !decoder.take("v4") || operands.size() != operandCount) return std::nullopt;
    if (result != Type::f32 && result != Type::u32 && result != Type::s32) return std::nullopt;
    if (coordinate != Type::f32 && coordinate != Type::s32) return std::nullopt;
    const ptx::Operand& place = operands[1];
    if (operands[0].elements.size() != 4 || place.name.empty() || place.elements.size() != 1) return std::nullopt;

    std::vector<std::string> coordinates;
    for (const ptx::Operand& scalar : place.elements[0].elements) coordinates.push_back(textOf(scalar));
    if (coordinates.empty()) coordinates.push_back(textOf(place.elements[0]));
    const bool layered = *geometry >= 3;
    const size_t axes = *geometry % 3 + 1;
    if (coordinates.size() < axes + (layered ? 1 : 0)) return std::nullopt;
    const std::string layer = layered ? coordinates[0] : "0";
    if (layered) coordinates.erase(coordinates.begin());
    coordinates.resize(axes);
    // To the hardware, an array of one dimension is a picture one texel high, sampled along its upper edge.
    if (geometry == 0 && coordinate == Type::f32) coordinates.emplace_back("0f00000000");
    Sampler sampler(coordinates, coordinate == Type::s32);
    sampler.open(place.name, layer);
    return gathered ? sampler.gather(operands[0].elements, *gathered) : sampler.sample(operands[0].elements);
}

}  // namespace cudalab::isa
