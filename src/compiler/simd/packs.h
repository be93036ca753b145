// The front end takes a kernel's own vectors apart. Packs put their components together again, as
// lanes of one instruction. PackKind says when.
#pragma once

#include "compiler/simd/plan.h"

// Like instructions of one block, which can all happen where the last one is.
struct Pack {
    PackKind kind;
    unsigned count;
    const IrInstr *members[LANE_LIMIT]; // by lane
    const IrInstr *last;
    bool is_scattered; // loads whose addresses are not consecutive
    bool is_guess;     // phis that stay a pack only if their next values become one
};

typedef ARRAY(Pack *) PackList;

// Each of these sets `packs` of its kind in the plans of the members.
void find_item_packs(const Plan *plan);
void find_record_packs(const Plan *plan, unsigned axis);

// Packs of one item

enum {
    NARROWEST_ITEM_PACK = 4,
};

unsigned widest_item_pack(const Plan *plan);
// Adds seeds for the phis of loops whose strands are alike.
void guess_phi_packs(const Plan *plan, PackList *seeds);

// What both kinds share

bool may_be_packed(const Plan *plan, const IrInstr *instr);
// The seeds, which are accesses or guesses of one kind, and all the packs that their users form.
PackList grow_packs(const Plan *plan, const PackList *seeds);
void set_pack_published(const Plan *plan, const Pack *pack, bool is_published);

unsigned lane_in(const Pack *pack, const IrInstr *member);

// Where the members' operands come from

// The pack that holds them all, in any lanes, or NULL.
const Pack *source_pack(const Plan *plan, const Pack *pack, uint32_t operand);
// The same if each member takes its own lane.
const Pack *operand_pack(const Plan *plan, const Pack *pack, uint32_t operand);
bool shares_operand(const Pack *pack, uint32_t operand);
