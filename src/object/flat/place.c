/* Decides where the sections of a flat binary go.
 *
 * A section has two addresses: where it is loaded, which fixes its place in the file, and where it
 * runs, which its labels count from. They differ for code that is copied before it is used.
 *
 * For loading, the sections form trees. One with `start` is a root. Any other hangs from the one
 * that it `follows`, or else from the one declared before it. The trees are laid out by the starts
 * of their roots, and in each a section's named follower comes before its other one. */
#include "base/diagnostic.h"
#include "base/sort.h"
#include "object/flat/flat.h"

#include <inttypes.h>
#include <stdlib.h>

#define NONE SECTION_UNDEFINED

enum { DEFAULT_ALIGNMENT = 4 };

typedef struct PlacementNode {
    SectionId ancestor;       /* any one; itself at a root */
    SectionId named_follower; /* the one that says `follows` */
    SectionId next_declared;  /* the one that follows for want of saying otherwise */
    SectionId run_leader;     /* the one at whose end this one runs */
    bool is_on_path;          /* of a climb through run leaders */
    bool has_run_address;
} PlacementNode;

typedef struct FlatPlacer {
    Job *job;
    const char *path;
    FlatImage *image;
    FlatSection *sections;
    PlacementNode *nodes;
    SectionId count;
    VECTOR(SectionId) stack;
} FlatPlacer;

#define NAME_OF(placer, id) TEXT_ARGS((placer)->sections[id].section->name)

static bool is_in_file(const FlatSection *section) {
    return section->section->type != SECTION_NOBITS;
}

static bool says_where(const AddressRule *rule) {
    return rule->has_start || rule->follows.length > 0;
}

/* A section that is not in the file has only a run address, by either set of attributes. */
static void adopt_rules(FlatPlacer *placer, SectionId id) {
    FlatSection *flat = &placer->sections[id];
    Placement rules = flat->section->placement ? *flat->section->placement : (Placement){0};
    if (!is_in_file(flat)) {
        bool has_load = says_where(&rules.load) || rules.load.alignment != 0;
        if (has_load && (says_where(&rules.run) || rules.run.alignment != 0))
            report_fatal(placer->job, placer->path,
                         "nobits section '%.*s' has only one address: give it start, align and "
                         "follows, or vstart, valign and vfollows, but not some of each",
                         NAME_OF(placer, id));
        if (has_load)
            rules.run = rules.load;
        rules.load = (AddressRule){.alignment = rules.load.alignment};
    }
    if (flat->section->alignment > 1)
        rules.load.alignment = MAX(rules.load.alignment, flat->section->alignment);
    if (!is_in_file(flat))
        rules.run.alignment = MAX(rules.run.alignment, rules.load.alignment);
    flat->rules = rules;
}

static SectionId find_leader(FlatPlacer *placer, SectionId id, Text name) {
    SectionId leader = flat_find_section(placer->image, name);
    if (leader == NONE)
        report_fatal(placer->job, placer->path,
                     "section '%.*s' is to follow '%.*s', but there is no such section",
                     NAME_OF(placer, id), TEXT_ARGS(name));
    return leader;
}

static SectionId pop_section(FlatPlacer *placer) {
    SectionId id = VECTOR_LAST(&placer->stack);
    placer->stack.count--;
    return id;
}

static _Noreturn void report_circle(FlatPlacer *placer, SectionId id) {
    report_fatal(placer->job, placer->path,
                 "section '%.*s' cannot be placed: the sections that it follows lead back to it",
                 NAME_OF(placer, id));
}

/* The order in the file */

/* It shortens the path as it climbs, or a long chain of sections would take quadratic time. */
static SectionId root_of(FlatPlacer *placer, SectionId id) {
    PlacementNode *nodes = placer->nodes;
    while (nodes[id].ancestor != id) {
        SectionId parent = nodes[id].ancestor;
        nodes[id].ancestor = nodes[parent].ancestor;
        id = nodes[id].ancestor;
    }
    return id;
}

static void hang_from_named(FlatPlacer *placer, SectionId id) {
    SectionId leader = find_leader(placer, id, placer->sections[id].rules.load.follows);
    SectionId follower = placer->nodes[leader].named_follower;
    if (!is_in_file(&placer->sections[leader]))
        report_fatal(placer->job, placer->path,
                     "section '%.*s' cannot follow '%.*s', which takes no room in the file",
                     NAME_OF(placer, id), NAME_OF(placer, leader));
    if (follower != NONE)
        report_fatal(placer->job, placer->path,
                     "sections '%.*s' and '%.*s' cannot both follow '%.*s'",
                     NAME_OF(placer, follower), NAME_OF(placer, id), NAME_OF(placer, leader));
    SectionId root = root_of(placer, leader);
    if (root == id)
        report_circle(placer, id);
    placer->nodes[leader].named_follower = id;
    placer->nodes[id].ancestor = leader;
}

/* Passes over the sections that hang from this one. */
static void hang_from_previous(FlatPlacer *placer, SectionId id) {
    for (SectionId distance = 1; distance <= id; distance++) {
        SectionId previous = id - distance;
        if (!is_in_file(&placer->sections[previous]))
            continue;
        SectionId root = root_of(placer, previous);
        if (root != id) {
            placer->nodes[previous].next_declared = id;
            placer->nodes[id].ancestor = previous;
            return;
        }
    }
}

static void build_trees(FlatPlacer *placer) {
    for (SectionId id = 0; id < placer->count; id++)
        if (placer->sections[id].rules.load.follows.length > 0)
            hang_from_named(placer, id);
    for (SectionId id = 0; id < placer->count; id++)
        if (is_in_file(&placer->sections[id]) && !says_where(&placer->sections[id].rules.load))
            hang_from_previous(placer, id);
}

typedef struct PlacementRoot {
    uint64_t start;
    SectionId id;
    bool has_start;
} PlacementRoot;

/* The root without a start, if there is one, opens the file. */
static int compare_roots(const void *left, const void *right) {
    const PlacementRoot *a = left;
    const PlacementRoot *b = right;
    if (a->has_start != b->has_start)
        return a->has_start ? 1 : -1;
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    return a->id > b->id ? 1 : -1;
}

static void append_tree(FlatPlacer *placer, SectionId root) {
    VECTOR_PUSH(placer->job, &placer->stack, root);
    while (placer->stack.count > 0) {
        SectionId id = pop_section(placer);
        for (; id != NONE; id = placer->nodes[id].named_follower) {
            VECTOR_PUSH(placer->job, &placer->image->order, id);
            VECTOR_PUSH(placer->job, &placer->stack, placer->nodes[id].next_declared);
        }
    }
}

static void order_file(FlatPlacer *placer) {
    PlacementRoot *roots = ARENA_ARRAY(&placer->job->arena, PlacementRoot, placer->count);
    size_t count = 0;
    for (SectionId id = 0; id < placer->count; id++) {
        const AddressRule *rule = &placer->sections[id].rules.load;
        if (is_in_file(&placer->sections[id]) && placer->nodes[id].ancestor == id)
            roots[count++] =
                (PlacementRoot){.start = rule->start, .id = id, .has_start = rule->has_start};
    }
    sort_items(placer->job, roots, count, sizeof *roots, compare_roots);
    for (size_t i = 0; i < count; i++)
        append_tree(placer, roots[i].id);
    if (count > 0 && !placer->image->object->has_origin)
        placer->image->origin = roots[0].start;
}

/* Addresses */

/* A rule that has no alignment is given the default, for the map to show. */
static uint64_t address_after(AddressRule *rule, uint64_t end) {
    if (rule->alignment == 0)
        rule->alignment = DEFAULT_ALIGNMENT;
    return align_up(end, rule->alignment);
}

static uint64_t load_address(FlatSection *flat, uint64_t previous_end, bool is_first) {
    AddressRule *rule = &flat->rules.load;
    if (rule->has_start)
        return rule->start;
    if (is_first && rule->alignment == 0)
        return previous_end;
    return address_after(rule, previous_end);
}

/* Also gives each section the run address that it has if it names no other. `valign` alone counts
 * from the end of the section before. */
static void assign_load_addresses(FlatPlacer *placer) {
    FlatImage *image = placer->image;
    uint64_t end = image->origin;
    for (size_t i = 0; i < image->order.count; i++) {
        FlatSection *flat = &placer->sections[image->order.items[i]];
        uint64_t run_alignment = flat->rules.run.alignment;
        flat->load_address = load_address(flat, end, i == 0);
        if (i == 0)
            end = flat->load_address;
        flat->run_address = run_alignment ? align_up(end, run_alignment) : flat->load_address;
        end = flat->load_address + flat->section->size;
    }
}

static void check_overlaps(FlatPlacer *placer) {
    const FlatImage *image = placer->image;
    SectionId last = NONE; /* that is not empty */
    uint64_t size = 0;
    FOR_EACH (const SectionId, id, &image->order) {
        const FlatSection *flat = &placer->sections[*id];
        uint64_t offset = flat->load_address - image->origin;
        if (flat->load_address < image->origin)
            report_fatal(placer->job, placer->path,
                         "section '%.*s' starts at %#" PRIx64 ", before the origin at %#" PRIx64,
                         NAME_OF(placer, *id), flat->load_address, image->origin);
        if (flat->section->size == 0)
            continue;
        if (offset < size)
            report_fatal(placer->job, placer->path,
                         "sections '%.*s' and '%.*s' overlap: the first ends %" PRIu64
                         " bytes too late",
                         NAME_OF(placer, last), NAME_OF(placer, *id), size - offset);
        if (offset > FLAT_MAX_SIZE || flat->section->size > FLAT_MAX_SIZE - offset)
            report_fatal(placer->job, placer->path,
                         "section '%.*s' at %#" PRIx64
                         " would make the file larger than 4 GiB; to set "
                         "its labels' addresses without padding the file, use vstart or org",
                         NAME_OF(placer, *id), flat->load_address);
        last = *id;
        size = offset + flat->section->size;
    }
}

/* Unless they say otherwise, .bss runs after the file's last section, and any other section outside
 * the file after the one declared before it. */
static SectionId default_run_leader(const FlatPlacer *placer, SectionId id) {
    const FlatImage *image = placer->image;
    if (text_equal(placer->sections[id].section->name, TEXT(".bss")) && image->order.count > 0)
        return VECTOR_LAST(&image->order);
    return id > 0 ? id - 1 : NONE;
}

static void find_run_leader(FlatPlacer *placer, SectionId id) {
    FlatSection *flat = &placer->sections[id];
    PlacementNode *node = &placer->nodes[id];
    if (flat->rules.run.has_start) {
        flat->run_address = flat->rules.run.start;
    } else if (flat->rules.run.follows.length > 0) {
        node->run_leader = find_leader(placer, id, flat->rules.run.follows);
    } else if (!is_in_file(flat)) {
        node->run_leader = default_run_leader(placer, id);
        flat->run_address = address_after(&flat->rules.run, placer->image->origin);
    }
    node->has_run_address = node->run_leader == NONE;
}

/* Climbs to a section whose address is known, and works back down. */
static void assign_run_address(FlatPlacer *placer, SectionId id) {
    for (; !placer->nodes[id].has_run_address; id = placer->nodes[id].run_leader) {
        if (placer->nodes[id].is_on_path)
            report_circle(placer, id);
        placer->nodes[id].is_on_path = true;
        VECTOR_PUSH(placer->job, &placer->stack, id);
    }
    while (placer->stack.count > 0) {
        const FlatSection *leader = &placer->sections[id];
        id = pop_section(placer);
        FlatSection *flat = &placer->sections[id];
        flat->run_address =
            address_after(&flat->rules.run, leader->run_address + leader->section->size);
        placer->nodes[id].has_run_address = true;
    }
}

static void assign_run_addresses(FlatPlacer *placer) {
    for (SectionId id = 0; id < placer->count; id++)
        find_run_leader(placer, id);
    for (SectionId id = 0; id < placer->count; id++) {
        assign_run_address(placer, id);
        if (!is_in_file(&placer->sections[id])) {
            placer->sections[id].load_address = placer->sections[id].run_address;
            VECTOR_PUSH(placer->job, &placer->image->order, id);
        }
    }
}

FlatImage flat_place(Job *job, const Object *object) {
    SectionId count = (SectionId)object->sections.count;
    FlatImage image = {
        .object = object,
        .origin = object->origin,
        .sections = ARENA_ARRAY(&job->arena, FlatSection, count),
        .names = atoms_new(job, count),
    };
    FlatPlacer placer = {.job = job,
                         .path = object->path,
                         .image = &image,
                         .sections = image.sections,
                         .nodes = ARENA_ARRAY(&job->arena, PlacementNode, count),
                         .count = count};
    for (SectionId id = 0; id < count; id++) {
        image.sections[id].section = &object->sections.items[id];
        atom_intern_in_place(&image.names, object->sections.items[id].name);
        placer.nodes[id] = (PlacementNode){
            .ancestor = id, .named_follower = NONE, .next_declared = NONE, .run_leader = NONE};
        adopt_rules(&placer, id);
    }
    build_trees(&placer);
    order_file(&placer);
    assign_load_addresses(&placer);
    check_overlaps(&placer);
    assign_run_addresses(&placer);
    return image;
}
