tare_library(decode
             SOURCES decode/ctf_metadata.cc decode/ctf_writer.cc decode/decode.cc
                     decode/field_text.cc decode/json_text.cc decode/json_writer.cc
                     decode/kw_writer.cc decode/output.cc decode/perfetto_writer.cc
                     decode/probe_tracks.cc decode/scopes.cc decode/selection.cc
                     decode/text_writer.cc decode/timeline.cc decode/times.cc
             PUBLIC tare::base tare::compact_reader tare::formats PRIVATE fmt::fmt)
tare_library(profile
             SOURCES profile/call_times.cc profile/flow.cc profile/kw_folder.cc profile/kw_rows.cc
                     profile/profile.cc
             PUBLIC tare::decode PRIVATE fmt::fmt)

tare_test(traces
          SOURCES decode/damage_test.cc decode/decode_test.cc decode/perfetto_test.cc
                  profile/kw_test.cc profile/scopes_test.cc
          LIBRARIES tare::compact_tracer tare::launch tare::profile
          DEPENDS tare)
