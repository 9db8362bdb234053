/* libmpdata reads, merges, writes and matches LLVM's MemProf heap profiles. It also handles PGO
 * counters and sample profiles. This header includes all the others. Their comments are the
 * reference for the API, and base.h explains the conventions that they share. */
#ifndef MPDATA_MPDATA_H
#define MPDATA_MPDATA_H

#include <mpdata/audit.h>
#include <mpdata/base.h>
#include <mpdata/builder.h>
#include <mpdata/diff.h>
#include <mpdata/export.h>
#include <mpdata/fields.h>
#include <mpdata/graph.h>
#include <mpdata/leaf.h>
#include <mpdata/match.h>
#include <mpdata/module.h>
#include <mpdata/names.h>
#include <mpdata/order.h>
#include <mpdata/overlap.h>
#include <mpdata/pgo.h>
#include <mpdata/place.h>
#include <mpdata/profile.h>
#include <mpdata/rank.h>
#include <mpdata/read.h>
#include <mpdata/sample.h>
#include <mpdata/sample_overlap.h>
#include <mpdata/sample_transform.h>
#include <mpdata/summary.h>
#include <mpdata/text.h>
#include <mpdata/write.h>

#endif
