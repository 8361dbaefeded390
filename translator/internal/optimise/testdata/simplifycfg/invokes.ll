; passes: simplifycfg
declare void @throws()
declare void @safe() nounwind
declare i32 @personality(...)

; not: invoked|landingpad
define void @cannot_throw() personality ptr @personality {
  invoke void @safe() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  ret void
}

; not: invoked|resume
define void @empty_cleanup() personality ptr @personality {
  invoke void @throws() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %p = extractvalue { ptr, i32 } %e, 0
  %s = extractvalue { ptr, i32 } %e, 1
  br label %resume
resume:
  %half = insertvalue { ptr, i32 } poison, ptr %p, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %s, 1
  resume { ptr, i32 } %whole
end:
  ret void
}

; want: invoked
define void @resumes_another(ptr %other) personality ptr @personality {
  invoke void @throws() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  %changed = insertvalue { ptr, i32 } %e, ptr %other, 0
  resume { ptr, i32 } %changed
end:
  ret void
}

; want: invoked
define void @real_cleanup() personality ptr @personality {
  invoke void @throws() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @safe()
  resume { ptr, i32 } %e
end:
  ret void
}
