// The names that the manual's snippets use without declaring them. A snippet's own declaration hides one of these.
#include "Native/Heightmap.h"
#include "Native/SculptReplication.h"
#include "Native/TerrainPack.h"

#include <algorithm>
#include <cstdio>
#include <vector>

extern FTerrainWorld World;
extern FGroundQuery Ground, Now, Before;
extern FGroundCursor Cursor;
extern FGroundHit Hit;
extern FGroundTiers Tiers;
extern FGroundOverlay Overlays[16];
extern FHeightmapImport Options;
extern FSculptCommand Command, Step;
extern FSculptLimits Limits;
extern FSculptAuthority Authority;
extern FSculptReplayer Replayer;
extern FSculptRecordFile File;
extern FWorldXYZ Muzzle, Aim;
extern std::vector<FWorldXY> Players;
extern const int32_t* Heights_mm;
extern const uint8_t* Bytes;
extern size_t Size, Index;
extern uint64_t PlayerId, Seq;
extern double NowSeconds;
extern void* Context;

extern FGroundView View;

bool HasTimeLeft();
FPatchBuffers VerticesOf(uint32_t Slot);
uint16_t* IndicesOf(uint32_t Slot);
size_t& IndexCountOf(uint32_t Slot);
void FreeBuffers(uint32_t Slot);
void DrawIfVisible(const FGroundPatchDraw& Draw);
void BuildCollider(const FGroundTileJob& Job, const float* Metres);
void RemoveCollider(FTileXY Tile);
void RebuildEverything(const FGroundQuery& Ground);
void Refresh(const FGroundQuery& Ground, const FGroundChange& Entry);
void OnRecord(void* Context, uint64_t Seq, const uint8_t* Record, size_t Size);
void SendToServer(uint64_t Ticket, const FSculptCommand& Step);
