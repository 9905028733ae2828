// The hand-written half of Native/GroundSolid.h. Include that header, not this one.
#pragma once

/// The class of the triangle with this `FGroundTriangle::Id`.
constexpr uint8_t ClassOfTriangle(uint32_t Id) { return uint8_t(Id % kGroundClasses); }

/// A snapshot as a solid body: the surface, a wall down each side of a hole and round the rim, and all beneath.
/// Every point, box and travel is in the host's frame. It never changes, and is cheap to copy. Any thread.
class FGroundSolid {
public:
    FGroundSolid() = default;
    FGroundSolid(FGroundQuery InGround, const FGroundSolidOptions& InOptions)
        : Settings(InOptions), Ground(static_cast<FGroundQuery&&>(InGround)) {}

    const FGroundQuery& Query() const { return Ground; }
    const FGroundSolidOptions& Options() const { return Settings; }

    /// A box that holds the surface, however it is edited. It fails for an empty query or bad options.
    ETerrainStatus Bounds(FHostBox& Out) const { return orrery_solid_bounds(Ground.Native(), &Settings, &Out); }

    /// Calls `double Visit(const FGroundTriangle&)` for what `Box` may touch as it moves by `Travel`, roughly nearest
    /// first. `Visit` returns the share of `Travel` that still matters, 1 for all, or less than 0 to stop.
    template <typename TVisit>
    ETerrainStatus VisitTriangles(const FHostBox& Box, FWorldXYZ Travel, TVisit Visit) const {
        const auto Call = [](void* Context, const FGroundTriangle* Triangle) -> double {
            return (*static_cast<TVisit*>(Context))(*Triangle);
        };
        return orrery_solid_visit_triangles(Ground.Native(), &Settings, &Box, &Travel, Call, &Visit);
    }

    /// Whether a point is inside. `Out` is then the triangle over it, whose plane is the way out.
    bool Cover(FWorldXYZ Point, FGroundTriangle& Out) const {
        return orrery_solid_cover(Ground.Native(), &Settings, &Point, &Out);
    }

    /// The first hit between `From` and `From + Travel`.
    bool Raycast(FWorldXYZ From, FWorldXYZ Travel, FGroundSolidHit& Out) const {
        return orrery_solid_raycast(Ground.Native(), &Settings, &From, &Travel, &Out);
    }

    /// The triangle with an id, if it is still there. Ids repeat every 4,096 cells, so on a wider map this needs a
    /// point `Beside` the triangle.
    bool Triangle(uint32_t Id, const FWorldXYZ* Beside, FGroundTriangle& Out) const {
        return orrery_solid_triangle(Ground.Native(), &Settings, Id, Beside, &Out);
    }

    /// Calls `Visit(const FHostBox&)` with a few wide boxes that hold every change since `Older`. Ask `DiffersUnder`
    /// about each body in them. If `Older` is empty or on another grid, everything has changed.
    template <typename TVisit> ETerrainStatus VisitChanges(const FGroundQuery& Older, TVisit Visit) const {
        const auto Call = [](void* Context, const FHostBox* Box) { (*static_cast<TVisit*>(Context))(*Box); };
        return orrery_solid_visit_changes(Ground.Native(), &Settings, Older.Native(), Call, &Visit);
    }

    /// Whether a height or a class under `Box`, or within half a metre of it, is not as it was in `Older`.
    bool DiffersUnder(const FGroundQuery& Older, const FHostBox& Box) const {
        return orrery_solid_differs_under(Ground.Native(), &Settings, Older.Native(), &Box);
    }

private:
    FGroundSolidOptions Settings;
    FGroundQuery Ground;
};
