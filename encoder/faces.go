package encoder

import (
	"context"
	"slices"

	"facefold/encoder/internal/hub"
	"facefold/photo"
)

var (
	detectorWeights = hub.Part{
		Repository: "opencv/face_detection_yunet", Revision: "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
		File: "face_detection_yunet_2023mar.onnx", Name: "face_detection_yunet_2023mar.onnx",
		Size: 232589, SHA256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
	}
	recogniserWeights = hub.Part{
		Repository: "opencv/face_recognition_sface", Revision: "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
		File: "face_recognition_sface_2021dec_int8bq.onnx", Name: "face_recognition_sface_2021dec_int8bq.onnx",
		Size: 10667852, SHA256: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
	}
)

func (o Options) loadDetector(ctx context.Context) (*photo.Detector, error) {
	weights, err := o.get(ctx, detectorWeights)
	if err != nil {
		const advice = "finding faces needs the face detector (Settings.Crop none takes whole photos instead)"
		return nil, adviceError{advice, err}
	}
	defer weights.Close()
	return photo.NewDetector(slices.Clone(weights.Bytes))
}

// faces returns the aligned faces, largest first.
func (e *Encoder) faces(ctx context.Context, source *photo.Source) ([]crop, error) {
	detector, err := e.detector(ctx)
	if err != nil {
		return nil, err
	}
	img, err := e.decode(source, e.minSide())
	if err != nil {
		return nil, unreadable(err)
	}
	fullSize, err := photo.Size(source.Data())
	if err != nil {
		return nil, unreadable(err)
	}
	var faces []photo.Face
	if e.settings.Revision == FirstRevision {
		faces, err = detector.UprightFaces(img)
	} else {
		faces, err = source.Faces(detector, img)
	}
	if err != nil {
		return nil, err
	}
	if e.settings.Crop == CropOwn {
		faces = faces[:min(len(faces), 1)]
	}
	side, searched := max(e.model.width, e.model.height), img.Rect.Size()
	if e.settings.Revision > FirstRevision && searched != fullSize && len(faces) > 0 && faces[len(faces)-1].Box.Dy() < side {
		if img, err = e.decode(source, 2*min(searched.X, searched.Y)); err != nil { // a small face needs the pixels
			return nil, unreadable(err)
		}
	}
	crops := make([]crop, len(faces))
	for i, face := range faces {
		aligned := photo.Align(img, face.Scaled(searched, img.Rect.Size()), side, e.model.framing)
		crops[i] = crop{
			image: photo.Resize(aligned, e.model.width, e.model.height),
			box:   face.Scaled(searched, fullSize).Box,
			score: float32(face.Score),
		}
	}
	return crops, nil
}
