// The hand-written half of Native/TerrainTypes.h. Include that header, not this one.
#pragma once

/// The cause of this thread's last failure, in UTF-8. It is valid until the thread's next failure.
inline const char* LastTerrainError() { return orrery_last_error(); }
/// The enumerator's name, for logs.
inline const char* NameOf(ETerrainStatus Status) { return orrery_status_name(Status); }
/// What the status means, as a sentence.
inline const char* SentenceOf(ETerrainStatus Status) { return orrery_status_sentence(Status); }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define ORRERY_FLAG_OPERATOR(Flags, Op)                                                                                \
    constexpr Flags operator Op(Flags A, Flags B) {                                                                    \
        return static_cast<Flags>(static_cast<uint8_t>(A) Op static_cast<uint8_t>(B));                                 \
    }                                                                                                                  \
    constexpr Flags& operator Op##=(Flags& A, Flags B) { return A = A Op B; }

/// Gives a one-byte flag enum the operators of an integer.
#define ORRERY_FLAG_OPERATORS(Flags)                                                                                   \
    ORRERY_FLAG_OPERATOR(Flags, |)                                                                                     \
    ORRERY_FLAG_OPERATOR(Flags, &)                                                                                     \
    ORRERY_FLAG_OPERATOR(Flags, ^)                                                                                     \
    constexpr Flags operator~(Flags A) { return static_cast<Flags>(static_cast<uint8_t>(~static_cast<uint8_t>(A))); }  \
    constexpr bool operator!(Flags A) { return static_cast<uint8_t>(A) == 0; }
// NOLINTEND(bugprone-macro-parentheses)

namespace OrreryDetail {

/// Owns one reference to an object of the library's, or nothing. It can be copied if it has a `Retain`.
template <typename T, auto Release, auto Retain = nullptr> class THandle {
public:
    THandle() = default;
    explicit THandle(const T* Owned) : Object(Owned) {}
    THandle(const THandle& Other) : Object(Other.Object) {
        if (Object != nullptr) {
            Retain(Object);
        }
    }
    THandle(THandle&& Other) noexcept : Object(Other.Object) { Other.Object = nullptr; }
    THandle& operator=(THandle Other) noexcept {
        const T* Old = Object;
        Object = Other.Object;
        Other.Object = Old;
        return *this;
    }
    ~THandle() {
        if (Object != nullptr) {
            Release(Object);
        }
    }

    const T* Get() const { return Object; }

    /// Calls `Make` with a place for a new object and, if it succeeds, owns that one instead.
    template <typename TMake> ETerrainStatus Replace(TMake Make) {
        const T* Made = nullptr;
        const ETerrainStatus Status = Make(&Made);
        if (Status == ETerrainStatus::Ok) {
            *this = THandle(Made);
        }
        return Status;
    }

private:
    const T* Object = nullptr;
};

/// A base class that makes a class move-only.
struct FMoveOnly {
    FMoveOnly() = default;
    FMoveOnly(const FMoveOnly&) = delete;
    FMoveOnly(FMoveOnly&&) = default;
    FMoveOnly& operator=(const FMoveOnly&) = delete;
    FMoveOnly& operator=(FMoveOnly&&) = default;
    ~FMoveOnly() = default;
};

} // namespace OrreryDetail

#ifdef ORRERY_HOST_TYPES
// The host keeps its own terrain types, and this names its header of adapters. See docs/replacing-native-code.md.
// It comes last, so that it may include headers of the host's which include ours.
#include ORRERY_HOST_TYPES
#else
/// The grid as the C functions take it.
inline FTerrainGridRecord OrreryGridRecord(const FTerrainGrid& Grid) {
    return {Grid.OriginX_mm, Grid.OriginY_mm, Grid.Spacing_mm, Grid.CellsX, Grid.CellsY, Grid.TileCells};
}
#endif
