// A call to a C function, held as data, so that one loop can spoil each argument of any function.
#pragma once

#include "Native/SculptReplication.h"

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

namespace Sweep {

enum class EKind : uint8_t { Fixed, Handle, Pointer, Count, Integer, Enum, Real };

struct FArgument {
    EKind Kind = EKind::Fixed;
    uint64_t Bits = 0;
    size_t Size = 0;
    /// How many bytes behind a pointer may hold anything.
    size_t WildBytes = 0;
    /// Null, NaN or an unknown enumerator is no failure here.
    bool bOptional = false;
};

/// A value, and what its type does not say about it.
template <typename T> struct TMarked {
    T Value;
    void (*Mark)(FArgument&);
};

template <typename T> TMarked<T> Optional(T Value) {
    return {Value, [](FArgument& Argument) { Argument.bOptional = true; }};
}

/// An argument that only the host's own callback reads.
inline TMarked<void*> Fixed(void* Value) {
    return {Value, [](FArgument& Argument) { Argument.Kind = EKind::Fixed; }};
}

/// The length of an array.
inline TMarked<size_t> Count(size_t Value) {
    return {Value, [](FArgument& Argument) { Argument.Kind = EKind::Count; }};
}

/// Memory that the call writes, or whose content says how much other memory it may touch.
struct FPlain {
    void* Address;
    template <typename T> operator T*() const { return static_cast<T*>(Address); }
};

/// A record up to its first pointer, since nothing can tell that a pointer is wild.
template <typename T> constexpr size_t kWildBytes = sizeof(T);
template <> inline constexpr size_t kWildBytes<FFeature> = offsetof(FFeature, Points);
template <> inline constexpr size_t kWildBytes<FFeatureOp> = offsetof(FFeatureOp, Feature) + kWildBytes<FFeature>;
template <> inline constexpr size_t kWildBytes<FSculptRequest> = offsetof(FSculptRequest, Allow);
template <> inline constexpr size_t kWildBytes<FGroundPublish> = offsetof(FGroundPublish, FeatureTiles);
template <> inline constexpr size_t kWildBytes<FTerrainLoad> = offsetof(FTerrainLoad, ChangedTiles);
template <> inline constexpr size_t kWildBytes<FPatchBuffers> = 0;

template <typename T> struct TArgument : FArgument {
    using FTarget = std::remove_cv_t<std::remove_pointer_t<T>>;

    TArgument(T Value) {
        Size = sizeof(T); // NOLINT(bugprone-sizeof-expression): a pointer's own size is meant.
        std::memcpy(&Bits, &Value, Size);
        if constexpr (std::is_enum_v<T>) {
            Kind = EKind::Enum;
        } else if constexpr (std::is_floating_point_v<T>) {
            Kind = EKind::Real;
        } else if constexpr (std::is_integral_v<T>) {
            Kind = std::is_same_v<T, bool> ? EKind::Fixed : EKind::Integer;
        } else if constexpr (!std::is_class_v<FTarget>) {
            Kind = EKind::Pointer;
        } else if constexpr (requires { sizeof(FTarget); }) {
            Kind = EKind::Pointer;
            WildBytes = kWildBytes<FTarget>;
        } else {
            Kind = EKind::Handle;
        }
    }
    TArgument(std::nullptr_t) requires std::is_pointer_v<T> {}
    TArgument(FPlain Memory) requires std::is_pointer_v<T> : TArgument(static_cast<T>(Memory)) { WildBytes = 0; }
    template <typename TValue> TArgument(TMarked<TValue> Marked) : TArgument(Marked.Value) { Marked.Mark(*this); }
};

enum class EAnswer : uint8_t { Nothing, Status, Refusal, Value };

struct FCall {
    std::vector<FArgument> Arguments;
    EAnswer Answer = EAnswer::Nothing;
    void (*Function)() = nullptr;
    uint64_t (*Make)(const FCall&) = nullptr;

    bool HasVerdict() const { return Answer == EAnswer::Status || Answer == EAnswer::Refusal; }
};

/// What a call returned, as bits. A handle is released.
template <typename T> uint64_t BitsOf(T Result) {
    if constexpr (std::is_same_v<T, const OrrerySnapshot*>) {
        orrery_query_release(Result);
    } else if constexpr (std::is_same_v<T, const OrreryMaskRegistry*>) {
        orrery_masks_release(Result);
    } else if constexpr (std::is_same_v<T, const OrreryJournalView*>) {
        orrery_journal_view_release(Result);
    } else if constexpr (std::is_same_v<T, const OrreryCheckpoint*>) {
        orrery_checkpoint_release(Result);
    }
    return (uint64_t)Result;
}

template <typename T> T ValueOf(const FArgument& Argument) {
    T Value{};
    std::memcpy(&Value, &Argument.Bits, Argument.Size);
    return Value;
}

template <typename TResult, typename... T, size_t... Index>
uint64_t Invoke(const FCall& Call, std::index_sequence<Index...> /*Indices*/) {
    const auto Function = reinterpret_cast<TResult (*)(T...)>(Call.Function);
    if constexpr (std::is_void_v<TResult>) {
        Function(ValueOf<T>(Call.Arguments[Index])...);
        return 0;
    } else {
        return BitsOf(Function(ValueOf<T>(Call.Arguments[Index])...));
    }
}

template <typename TResult, typename... T>
FCall Bind(TResult (*Function)(T...), std::type_identity_t<TArgument<T>>... Arguments) {
    const EAnswer Answer = std::is_same_v<TResult, ETerrainStatus>   ? EAnswer::Status
                           : std::is_same_v<TResult, ESculptRefusal> ? EAnswer::Refusal
                           : std::is_void_v<TResult>                 ? EAnswer::Nothing
                                                                     : EAnswer::Value;
    return {{Arguments...}, Answer, reinterpret_cast<void (*)()>(Function), [](const FCall& Call) {
                return Invoke<TResult, T...>(Call, std::index_sequence_for<T...>());
            }};
}

} // namespace Sweep
