; Included by other sources here, as text and as bytes.
%assign inclusions inclusions + 1
        db inclusions
